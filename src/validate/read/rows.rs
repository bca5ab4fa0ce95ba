//! Triples in CSV: under a header that names the columns, or else in three columns.

use anyhow::ensure;

use super::triple::{TripleFile, roles};
use crate::table::{self, Header, field_name};
use crate::text::shortened;

pub(super) fn read(text: &str) -> anyhow::Result<TripleFile> {
    match table::find_header(text, &|names: &[String]| roles(names)[..3].iter().all(Option::is_some)) {
        Some(header) => read_under(text, &header),
        None => read_three_columns(text),
    }
}

fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

fn too_many(found: usize, wanted: usize) -> String {
    format!("the row has {found} cells, not {wanted}; put a cell that holds the separator in double quotes")
}

fn read_under(text: &str, header: &Header) -> anyhow::Result<TripleFile> {
    header.check_names()?;
    let (mut file, columns, wanted) = (TripleFile::default(), roles(&header.names), width(&header.names));
    table::for_each_record(&text[header.end..], header.separator, header.line + 1, |line, cells| {
        if width(&cells) > wanted {
            file.refuse(line, too_many(width(&cells), wanted));
        } else if !cells.iter().zip(&header.names).all(|(cell, name)| field_name(cell) == *name) {
            file.add(
                columns.map(|column| column.and_then(|column| cells.get(column)).map_or("", String::as_str)),
                line,
            );
        }
        Ok(())
    })?;
    Ok(file)
}

fn read_three_columns(text: &str) -> anyhow::Result<TripleFile> {
    let mut file = TripleFile::default();
    let Some(separator) = table::separator_for(text, |cells| width(cells) == 3) else {
        let opening = shortened(text.trim_start().lines().next().unwrap_or_default(), 100);
        ensure!(
            opening.is_empty(),
            "found neither three columns nor a header with `subject`, `predicate` and `object`; the file begins {opening:?}"
        );
        return Ok(file);
    };
    table::for_each_record(text, separator, 1, |line, cells| {
        let cell = |column: usize| cells.get(column).map_or("", String::as_str);
        match width(&cells) {
            // A title.
            1 if file.triples.is_empty() => {}
            ..=3 => file.add([cell(0), cell(1), cell(2), "", ""], line),
            found => file.refuse(line, too_many(found, 3)),
        }
        Ok(())
    })?;
    Ok(file)
}
