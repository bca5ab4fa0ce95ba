//! A pack as a page for people to read.

use std::fmt::Write;

use super::format::{ClauseEntry, DefaultEntry, RelationEntry, RoleEntry, Text, TypeEntry, ViolationEntry, WidenEntry};
use super::policy_guide::field_lines;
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

    let roles = file.units.iter().flat_map(|units| &units.get_ref().roles);
    let relations = file.relations.iter().filter_map(|(name, entry)| relation(name, entry.get_ref(), schema));
    let rules = file.rules.iter().map(|rule| format!("if {} then {}", one_line(&rule.condition), one_line(&rule.then)));
    let words = (!pack.prompt.words.is_empty()).then(|| pack.prompt.words.join(", "));
    section(&mut page, "Types", file.types.iter().map(|(name, entry)| partitioned(name, entry.get_ref())));
    section(&mut page, "Roles in a unit", roles.map(|(name, entry)| role(name, entry)));
    section(&mut page, "Relations", relations);
    section(&mut page, "Facts", field_lines(&file.facts));
    section(&mut page, "Values", field_lines(&file.values));
    section(&mut page, "Clauses", file.clauses.iter().map(clause));
    section(&mut page, "Widens", file.widen.iter().map(|(name, entry)| widening(name, entry.get_ref())));
    section(&mut page, "Rules", rules);
    section(&mut page, "Violations", file.violations.iter().map(violation));
    section(&mut page, "Defaults", file.defaults.iter().map(default));
    section(&mut page, "Chosen by the words", words.into_iter());
    page
}

fn partitioned(name: &str, entry: &TypeEntry) -> String {
    let partitions = entry.partitions.iter().map(|parts| format!("; each is {}", crate::text::join_words(parts, "or")));
    name.to_owned() + &partitions.collect::<String>()
}

fn role(name: &str, entry: &RoleEntry) -> String {
    let places = entry.places.iter().map(one_line).collect::<Vec<_>>().join(" and one ");
    if places.is_empty() { format!("{name}: any number") } else { format!("{name}: at most one {places}") }
}

fn relation(name: &str, entry: &RelationEntry, schema: &Schema) -> Option<String> {
    let spec = &schema.relations[schema.relation_names.get(name)?.relation];
    let domain = spec.domain.map_or("anything", |id| &schema.relations[id].name);
    let range = entry.range.as_ref().map_or("anything".to_owned(), one_line);
    let properties: Vec<&str> = entry.properties.iter().map(|property| property.name()).collect();
    let notes = [
        (entry.domain.is_some() || entry.range.is_some()).then(|| format!("{domain} to {range}")),
        entry.formula.as_ref().map(|formula| format!("means {}", one_line(formula))),
        entry.hop.as_ref().map(|[from, to]| format!("from {} to {} in one unit", one_line(from), one_line(to))),
        entry.path.as_ref().map(|paths| format!("means {}", paths.get_ref().items().join(" or "))),
        matches!(spec.meaning, Meaning::Attribute { .. }).then(|| "chosen by the solver".to_owned()),
        (entry.open && !spec.is_numeric()).then(|| "open".to_owned()),
        entry.derived.then(|| "derived".to_owned()),
        (!properties.is_empty()).then(|| properties.join(", ")),
        entry.inverse.as_ref().map(|inverse| format!("inverse: {inverse}")),
        (!entry.synonyms.is_empty()).then(|| format!("also: {}", entry.synonyms.join(", "))),
    ];
    let notes: String = notes.into_iter().flatten().map(|note| format!("; {note}")).collect();
    Some(format!("(x, {name}, y)  \"{}\"{notes}", spec.read("x", "y")))
}

fn widening(name: &str, WidenEntry { path, formula, synonyms }: &WidenEntry) -> String {
    let mut additions = path.as_ref().map_or(Vec::new(), |paths| paths.get_ref().items().to_vec());
    additions.extend(formula.as_ref().map(one_line));
    additions.extend(synonyms.iter().map(|name| format!("called {name}")));
    format!("{name}: also {}", additions.join(", "))
}

fn clause(entry: &ClauseEntry) -> String {
    let keyed =
        [("always", &entry.always), ("if", &entry.condition), ("then", &entry.then), ("else", &entry.otherwise)];
    let mut parts: Vec<String> =
        keyed.iter().filter_map(|(key, text)| Some(format!("{key} {}", one_line(text.as_ref()?)))).collect();
    let listed = |texts: &[Text]| texts.iter().map(one_line).collect::<Vec<_>>().join(", ");
    parts.extend(entry.gives.iter().map(|gives| format!("{} by {}", one_line(gives), listed(&entry.by))));
    parts.extend((!entry.overrides.is_empty()).then(|| format!("(overrides {})", listed(&entry.overrides))));
    parts.extend((!entry.decides()).then(|| "decides nothing".to_owned()));
    let cells = |row: &[super::format::Cell]| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | ");
    let rows: String = entry.rows.iter().map(|row| format!("\n    {}", cells(row.get_ref()))).collect();
    format!("{}: {}{rows}", one_line(&entry.id), parts.join(" "))
}

fn violation(entry: &ViolationEntry) -> String {
    format!("{}: {}\n    \"{}\"", one_line(&entry.code), one_line(&entry.condition), one_line(&entry.message))
}

fn default(entry: &DefaultEntry) -> String {
    let condition = entry.condition.as_ref().map_or(String::new(), |text| format!("if {}, ", one_line(text)));
    let unless = entry.unless.as_ref().map_or(String::new(), |text| format!("unless {}, ", one_line(text)));
    format!("{condition}{unless}assume {}", entry.assume.get_ref().items().join(",\n    else "))
}
