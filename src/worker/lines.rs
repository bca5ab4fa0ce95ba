//! Splits a stream into lines of bounded length, in whichever encoding its byte order mark names.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, UTF_16BE, UTF_16LE};

pub(super) struct Line {
    /// Counted from 1.
    pub number: usize,
    /// Only the start, if the line is too long.
    pub bytes: Vec<u8>,
    pub too_long: bool,
}

/// The lines that are not blank. Each is returned as soon as it ends, without waiting for more input.
pub(super) fn lines(input: impl Read + 'static, most_bytes: usize) -> impl Iterator<Item = io::Result<Line>> {
    let mut input = BufReader::with_capacity(64 << 10, input);
    // Neither byte occurs in UTF-8. A failed read fails again below.
    let mut input: Box<dyn BufRead> = match input.fill_buf().ok().and_then(|bytes| bytes.first()) {
        Some(0xFF) => Box::new(BufReader::new(Transcoded::new(input, UTF_16LE.new_decoder()))),
        Some(0xFE) => Box::new(BufReader::new(Transcoded::new(input, UTF_16BE.new_decoder()))),
        _ => Box::new(input),
    };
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

/// UTF-16 read as UTF-8.
struct Transcoded<R> {
    source: R,
    decoder: Decoder,
    decoded: Cursor<String>,
}

impl<R> Transcoded<R> {
    fn new(source: R, decoder: Decoder) -> Self {
        Self { source, decoder, decoded: Cursor::default() }
    }
}

impl<R: BufRead> Read for Transcoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() {
            let bytes = self.source.fill_buf()?;
            if bytes.is_empty() {
                return Ok(0);
            }
            let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
            let (_, consumed, _) = self.decoder.decode_to_string(bytes, &mut text, false);
            self.source.consume(consumed);
            self.decoded = Cursor::new(text);
        }
        self.decoded.read(buffer)
    }
}
