//! A pack as a page for people to read.

use std::fmt::Write;

use super::format::{Text, WidenEntry};
use super::schema::{Meaning, Schema};

fn one_line(text: &Text) -> String {
    text.get_ref().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn section(page: &mut String, title: &str, entries: impl Iterator<Item = String>) {
    let entries: String = entries.map(|entry| format!("  {entry}\n")).collect();
    if !entries.is_empty() {
        _ = write!(page, "\n{title}\n{entries}");
    }
}

/// Outlines the last pack of a schema: the one that builds on the others.
pub(crate) fn outline(schema: &Schema) -> String {
    let Some(pack) = schema.packs.last() else { return String::new() };
    let file = &pack.file;
    let mut page = format!("{}: {}\n", pack.name, file.about);
    if !file.builds_on.is_empty() {
        _ = writeln!(page, "Builds on {}.", pack.builds_on().collect::<Vec<_>>().join(", "));
    }
    file.conventions.iter().for_each(|conventions| _ = writeln!(page, "{conventions}"));

    section(
        &mut page,
        "Types",
        file.types.iter().map(|(name, entry)| {
            name.clone()
                + &entry
                    .get_ref()
                    .partitions
                    .iter()
                    .map(|parts| format!("; each is {}", crate::text::join_words(parts, "or")))
                    .collect::<String>()
        }),
    );
    let roles = file.units.iter().flat_map(|units| &units.get_ref().roles);
    section(
        &mut page,
        "Roles in a unit",
        roles.map(|(name, role)| match role.places.iter().map(one_line).collect::<Vec<_>>() {
            places if places.is_empty() => format!("{name}: any number"),
            places => format!("{name}: at most one {}", places.join(" and one ")),
        }),
    );
    section(
        &mut page,
        "Relations",
        file.relations.iter().filter_map(|(name, entry)| {
            let (entry, spec) = (entry.get_ref(), &schema.relations[schema.relation_names.get(name)?.relation]);
            let end = |end: &Option<Text>| end.as_ref().map_or("anything".to_owned(), one_line);
            let notes = [
                (entry.domain.is_some() || entry.range.is_some()).then(|| {
                    format!(
                        "{} to {}",
                        spec.domain.map_or("anything", |id| &schema.relations[id].name),
                        end(&entry.range)
                    )
                }),
                entry.formula.as_ref().map(|formula| format!("means {}", one_line(formula))),
                entry.hop.as_ref().map(|[from, to]| format!("from {} to {} in one unit", one_line(from), one_line(to))),
                entry.path.as_ref().map(|paths| format!("means {}", paths.get_ref().items().join(" or "))),
                matches!(spec.meaning, Meaning::Attribute { .. }).then(|| "chosen by the solver".to_owned()),
                (entry.open && !spec.is_numeric()).then(|| "open".to_owned()),
                entry.derived.then(|| "derived".to_owned()),
                (!entry.properties.is_empty())
                    .then(|| entry.properties.iter().map(|property| property.name()).collect::<Vec<_>>().join(", ")),
                entry.inverse.as_ref().map(|inverse| format!("inverse: {inverse}")),
                (!entry.synonyms.is_empty()).then(|| format!("also: {}", entry.synonyms.join(", "))),
            ];
            Some(format!(
                "(x, {name}, y)  \"{}\"{}",
                spec.read("x", "y"),
                notes.into_iter().flatten().map(|note| format!("; {note}")).collect::<String>()
            ))
        }),
    );
    section(
        &mut page,
        "Widens",
        file.widen.iter().map(|(name, entry)| {
            let WidenEntry { path, formula, synonyms } = entry.get_ref();
            let paths = path.iter().flat_map(|paths| paths.get_ref().items().to_vec());
            format!(
                "{name}: also {}",
                paths
                    .chain(formula.as_ref().map(one_line))
                    .chain(synonyms.iter().map(|name| format!("called {name}")))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }),
    );
    section(
        &mut page,
        "Rules",
        file.rules.iter().map(|rule| format!("if {} then {}", one_line(&rule.condition), one_line(&rule.then))),
    );
    section(
        &mut page,
        "Violations",
        file.violations.iter().map(|own| {
            format!("{}: {}\n    \"{}\"", one_line(&own.code), one_line(&own.condition), one_line(&own.message))
        }),
    );
    section(
        &mut page,
        "Defaults",
        file.defaults.iter().map(|default| {
            let clause = |word: &str, text: &Option<Text>| {
                text.as_ref().map_or(String::new(), |text| format!("{word} {}, ", one_line(text)))
            };
            format!(
                "{}{}assume {}",
                clause("if", &default.condition),
                clause("unless", &default.unless),
                default.assume.get_ref().items().join(",\n    else ")
            )
        }),
    );
    section(
        &mut page,
        "Chosen by the words",
        (!pack.prompt.words.is_empty()).then(|| pack.prompt.words.join(", ")).into_iter(),
    );
    page
}
