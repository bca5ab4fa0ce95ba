//! Splits a stream into lines of bounded length, in whichever encoding its byte order mark names.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

pub(super) struct Line {
    /// Counted from 1.
    pub number: usize,
    /// Only the start, if the line is too long.
    pub bytes: Vec<u8>,
    pub too_long: bool,
}

/// The lines that are not blank. Each is returned as soon as it ends, without waiting for more input.
pub(super) fn lines(input: impl Read + 'static, most_bytes: usize) -> impl Iterator<Item = io::Result<Line>> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
    let mut input = BufReader::with_capacity(64 << 10, text);
    let mut number = 0;
    let mut next = move || loop {
        let mut bytes = Vec::new();
        if input.by_ref().take((most_bytes as u64).saturating_add(1)).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        number += 1;
        let too_long = bytes.len() > most_bytes && !bytes.ends_with(b"\n");
        if too_long {
            input.skip_until(b'\n')?;
        }
        // Files that were joined with `cat` have a mark at each seam.
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        if too_long || !bytes.trim_ascii().is_empty() {
            return Ok(Some(Line { number, bytes, too_long }));
        }
    };
    std::iter::from_fn(move || next().transpose())
}
