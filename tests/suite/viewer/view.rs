//! The `view` command.

use super::{MARKUP, on_run};
use crate::support::run;

#[test]
fn the_page_holds_a_runs_text_only_as_escaped_data() {
    let page = on_run("view", &["--out", "-"]).exits(0).stdout;
    assert!(page.contains(&MARKUP.replace('<', "\\u003c")));
    assert!(!page.contains(MARKUP) && !page.contains('\x1b'));
    assert_eq!(page.matches("</script").count(), page.matches("<script").count());
    assert!(!page.contains(env!("CARGO_TARGET_TMPDIR")));
}

#[test]
fn a_filter_leaves_items_out_of_the_page() {
    let page = on_run("view", &["--out", "-", "--outcome", "correct"]).exits(0).stdout;
    assert!(page.contains(r#""id":"repaired""#) && !page.contains(r#""id":"stuck""#));
}

#[test]
fn a_missing_run_or_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    assert!(run(["view", &path("none"), "--out", &path("page.html")]).exits(2).stderr.contains("not a run folder"));
    assert!(!folder.path().join("page.html").exists());
    assert!(on_run("view", &["--out", &path("none/page.html")]).exits(2).stderr.contains("cannot write"));
}

/// On Linux a page is handed to `xdg-open`, for which this puts a script that copies it.
#[cfg(target_os = "linux")]
#[test]
fn without_a_file_the_page_goes_to_the_browser() {
    use std::os::unix::fs::PermissionsExt;

    use crate::support::{finish, triplecheck};

    let folder = tempfile::tempdir().unwrap();
    let mut command = triplecheck();
    command.arg("view").arg(super::scripted_run()).env("PATH", folder.path()).env("TMPDIR", folder.path());
    assert!(finish(&mut command, "").exits(0).stderr.contains("no browser could be started"));

    let opener = folder.path().join("xdg-open");
    std::fs::write(&opener, "#!/bin/sh\n/bin/cp \"$1\" \"$TMPDIR/opened\"\n").unwrap();
    std::fs::set_permissions(&opener, std::fs::Permissions::from_mode(0o755)).unwrap();
    finish(&mut command, "").exits(0);
    assert!(std::fs::read_to_string(folder.path().join("opened")).unwrap().starts_with("<!doctype html>"));
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_page_that_cannot_be_written_leaves_the_old_one() {
    use crate::support::{finish, triplecheck};

    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    std::fs::write(&page, "the old page").unwrap();
    let mut command = std::process::Command::new("sh");
    command.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$@\"", "sh"]).arg(triplecheck().get_program());
    let outcome = finish(command.arg("view").arg(super::scripted_run()).arg("--out").arg(&page), "").exits(2);
    assert!(outcome.stderr.contains("cannot write"), "{outcome:?}");
    assert_eq!(std::fs::read_to_string(&page).unwrap(), "the old page");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
