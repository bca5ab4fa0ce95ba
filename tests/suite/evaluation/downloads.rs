//! `data fetch`, against a local server.

use super::{Desk, assert_says};
use crate::support::{Response, Server};

const FILE: &str = "a\nA passage.\nWhich?\nA.1\nB.2\nC.3\nD.4\n";
const FILE_HASH: &str = "f258128660693bd2d1217361216df0d13aae519a590b63b26bb28b4dc0e1db6a";

fn desk_with_catalog() -> Desk {
    let desk = Desk::new();
    let split = format!("splits.dev = {{ path = \"sub/Eval.txt\", sha256 = \"{FILE_HASH}\" }}");
    desk.write("catalog.toml", format!("mirror = \"unused://\"\n[sets.logiqa]\nsource = \"o/r/c0ffee\"\n{split}"));
    desk
}

#[test]
fn a_download_is_checked_kept_and_replaced_when_damaged() {
    let (desk, mirror) = (desk_with_catalog(), Server::replying([Response::raw(200, FILE)]));
    let fetch = format!("data fetch logiqa --catalog catalog.toml --mirror {}", mirror.url());
    let path = desk.run(&fetch).exits(0).stdout;
    assert_eq!(desk.read(path.trim()), FILE);
    assert_eq!(mirror.requests()[0].path, "/o/r/c0ffee/sub/Eval.txt");

    desk.run(&fetch).exits(0);
    assert_eq!(mirror.request_count(), 1);
    desk.write(path.trim(), "damaged").run(&fetch).exits(0);
    assert_eq!(desk.read(path.trim()), FILE);
}

#[test]
fn eval_downloads_when_no_file_is_given() {
    let (desk, mirror) = (desk_with_catalog(), Server::replying([Response::raw(200, FILE)]));
    let line = format!("logiqa --method cot --json --catalog catalog.toml --mirror {}", mirror.url());
    assert_eq!(desk.eval(&Server::replying(["Answer: A"]), &line).exits(0).json()["correct"], 1);
}

#[test]
fn a_wrong_or_missing_download_is_not_kept() {
    let desk = Desk::new();
    let mirror = Server::replying([Response::raw(200, "something else"), Response::raw(404, "")]);
    let fetch = format!("data fetch ar-lsat --split test --mirror {}", mirror.url());
    assert_says(&desk.run(&fetch).exits(2).stderr, "instead of 6ff12b54");
    assert_says(&mirror.requests()[0].path, "/AR-LSAT/41f78ca7be3e24602b694b9d6b78105fc0c8bfc6/data/AR_TestData.json");
    assert_says(&desk.run(&fetch).exits(2).stderr, "404");
    assert!(!desk.path("cache").exists());

    assert_says(&desk.run("data fetch musique").exits(2).stderr, "--data FILE");
    assert_says(&desk.run("data fetch logiqa --split train").exits(2).stderr, "choose dev or test");
}
