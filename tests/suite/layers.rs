//! Modules depend one way: in the order that `docs/architecture.md` lists them, and with no ring inside a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_source = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "rs");
    let all = paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] });
    all.filter(|path| is_source(path) && !path.ends_with("tests.rs")).collect()
}

type ModulePath = Vec<String>;

fn module_of(file: &Path) -> ModulePath {
    let relative = file.strip_prefix(root().join("src")).unwrap().with_extension("");
    let parts = relative.iter().map(|part| part.to_string_lossy().into_owned());
    parts.filter(|part| part != "mod" && part != "lib").collect()
}

/// Every path with a `::` in a file's code, with `use` groups spelt out. Comments and unit tests are left aside.
fn paths(file: &Path) -> Vec<ModulePath> {
    let text = std::fs::read_to_string(file).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code: Vec<&str> = code.filter(|line| !line.trim_start().starts_with("//") && !line.contains("(in ")).collect();
    let (mut found, mut groups, mut path) = (Vec::new(), Vec::<String>::new(), String::new());
    for letter in code.join("\n").chars() {
        if letter.is_alphanumeric() || "_:".contains(letter) {
            path.push(letter);
        } else if letter == '{' && path.ends_with("::") {
            groups.push(std::mem::take(&mut path));
        } else {
            let whole = groups.concat() + &path;
            if !path.is_empty() && whole.contains("::") {
                found.push(whole.split("::").map(str::to_owned).collect());
            }
            path.clear();
            if letter == '}' {
                groups.pop();
            }
        }
    }
    found
}

/// Each module, with the modules that define what it names.
fn imports() -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let sources = files(&root().join("src"));
    let modules: BTreeSet<ModulePath> = sources.iter().map(|file| module_of(file)).collect();
    let absolute = |module: &ModulePath, path: ModulePath| {
        let ups = path.iter().take_while(|part| *part == "super").count();
        let is_child = modules.contains(&[module, &path[..1]].concat());
        match path[0].as_str() {
            "crate" => Some(path[1..].to_vec()),
            "self" => Some([module, &path[1..]].concat()),
            _ if ups > 0 || is_child => Some([&module[..module.len() - ups], &path[ups..]].concat()),
            _ => None,
        }
    };
    let named_by = |file: &PathBuf| {
        let module = module_of(file);
        let named: Vec<ModulePath> = paths(file).into_iter().filter_map(|path| absolute(&module, path)).collect();
        (module, named)
    };
    let named: BTreeMap<ModulePath, Vec<ModulePath>> = sources.iter().map(named_by).collect();
    let home = |mut path: ModulePath| loop {
        let depth = (0..=path.len()).rfind(|&depth| modules.contains(&path[..depth])).unwrap();
        let is_re_export = |other: &&ModulePath| {
            other.len() > depth + 1
                && other.starts_with(&path[..depth])
                && other.last() == path.get(depth)
                && modules.contains(&other[..=depth])
        };
        match named[&path[..depth]].iter().find(is_re_export) {
            Some(deeper) => path = deeper.clone(),
            None => return path[..depth].to_vec(),
        }
    };
    named.iter().map(|(module, paths)| (module.clone(), paths.iter().cloned().map(home).collect())).collect()
}

#[test]
fn a_module_uses_only_those_listed_above_it() {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let picture = page.split("```").nth(1).unwrap().lines();
    let order: Vec<&str> = picture.filter_map(|line| line.strip_prefix("  ")?.split(['/', '.']).next()).collect();
    let mut imports = imports();
    imports.retain(|module, _| module.first().is_some_and(|top| top != "main"));
    let tops: BTreeSet<&str> = imports.keys().map(|module| module[0].as_str()).collect();
    assert_eq!(order.iter().copied().collect::<BTreeSet<_>>(), tops, "the page lists other modules than src/ has");

    let place = |module: &ModulePath| order.iter().position(|name| Some(*name) == module.first().map(String::as_str));
    let pairs = imports.iter().flat_map(|(user, used)| used.iter().map(move |used| (user, used)));
    let upwards: Vec<_> = pairs.filter(|(user, used)| place(used) > place(user)).collect();
    assert!(upwards.is_empty(), "{upwards:?}");
}

#[test]
fn the_parts_of_a_folder_form_no_ring() {
    let mut siblings = BTreeSet::new();
    for (user, used) in imports() {
        for used in used {
            let shared = user.iter().zip(&used).take_while(|(ours, theirs)| ours == theirs).count();
            if shared < user.len().min(used.len()) {
                siblings.insert((user[..=shared].join("::"), used[..=shared].join("::")));
            }
        }
    }
    assert!(siblings.contains(&("graph".to_owned(), "syntax".to_owned())));
    // An edge that leads out of everything, or in from nothing, is on no ring.
    while let Some(loose) = siblings.iter().find(|(user, used)| {
        siblings.iter().all(|(other, _)| other != used) || siblings.iter().all(|(_, other)| other != user)
    }) {
        let loose = loose.clone();
        siblings.remove(&loose);
    }
    assert!(
        siblings.is_empty(),
        "{}",
        siblings.iter().map(|(user, used)| format!("\n{user} -> {used}")).collect::<String>()
    );
}
