//! Tells a model how to write a case under a policy.

use std::fmt::Write;

use indexmap::IndexMap;
use toml::Spanned;

use super::format::{FieldEntry, PackFile};

/// One line for each field: its triple, with the values that it may have.
pub(super) fn field_lines(fields: &IndexMap<String, Spanned<FieldEntry>>) -> impl Iterator<Item = String> {
    fields.iter().map(|(name, entry)| {
        let FieldEntry { of, values, unit, about, .. } = entry.get_ref();
        let notes: Vec<&str> = unit.iter().chain(about).map(String::as_str).collect();
        let line = format!("({}, {name}, {})    {}", of.get_ref().to_uppercase(), values.get_ref(), notes.join("; "));
        line.trim_end().to_owned()
    })
}

pub(super) fn guide(name: &str, file: &PackFile) -> String {
    let mut guide = format!(
        "Begin with `use {name}`. Call each thing by its name, or else by its type. State just the facts that the text \
         gives, one value each, or a bound such as `Name.fact > 3`. Leave the others out: they stay unknown. The facts:\n"
    );
    field_lines(&file.facts).for_each(|line| _ = writeln!(guide, "    {line}"));
    guide += "The checker works these out by the policy's clauses. Never state them; ask, as in `ask Name.value`:\n";
    field_lines(&file.values).for_each(|line| _ = writeln!(guide, "    {line}"));
    guide
}
