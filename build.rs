//! Generates the parser from `grammar/`, and the table of built-in packs from `rules/`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=grammar");
    println!("cargo::rerun-if-changed=rules");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("rules.rs"), pack_table()?)?;
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(out).process()
}

fn pack_table() -> Result<String, Box<dyn Error>> {
    let mut table = "&[".to_owned();
    for pack in
        names_in(Path::new("rules"))?.iter().filter(|pack| Path::new("rules").join(pack).join("pack.toml").is_file())
    {
        write!(table, "({pack:?}, &[")?;
        for file in names_in(&Path::new("rules").join(pack))?.iter().filter(|file| file.ends_with(".toml")) {
            write!(
                table,
                "({file:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/rules/{pack}/{file}\"))),"
            )?;
        }
        table += "]),";
    }
    Ok(table + "]")
}

fn names_in(folder: &Path) -> std::io::Result<Vec<String>> {
    let names = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<std::io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
