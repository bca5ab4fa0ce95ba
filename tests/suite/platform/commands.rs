//! `doctor`, `completions`, and where a model's settings come from.

use std::path::Path;

use crate::support::{Outcome, Response, Server, finish, run, triplecheck};

/// Runs `doctor` with these files in the user's folders.
fn doctor(files: &[(&str, &str)], args: &[String]) -> Outcome {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("triplecheck");
    std::fs::create_dir(&folder).unwrap();
    for (name, text) in files {
        std::fs::write(folder.join(Path::new(name)), text).unwrap();
    }
    let mut command = triplecheck();
    command.env("XDG_CONFIG_HOME", home.path()).env("XDG_DATA_HOME", home.path());
    finish(command.arg("doctor").args(args), "")
}

fn naming(provider: &str, server: &Server) -> String {
    let [_, model, _, url] = server.args(provider);
    format!("version = 1\nmodel = {model:?}\nbase_url = {url:?}\n")
}

#[test]
fn doctor_says_what_is_missing() {
    let bare = doctor(&[], &[]).exits(1).stdout;
    let states: Vec<&str> = bare.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(states, ["ok", "ok", "missing"], "{bare}");
    assert!(bare.contains("Z3 ") && bare.contains("ordering") && bare.contains("--model"), "{bare}");

    let server = Server::replying([Response::error(401, "who are you")]);
    assert!(doctor(&[], &server.args("openai")).exits(1).stdout.contains("set OPENAI_API_KEY"));
}

#[test]
fn flags_beat_the_configuration_which_beats_the_local_model() {
    let (local, configured) = (Server::replying(["OK"]), Server::replying(["OK"]));
    let local_file = naming("ollama", &local);
    doctor(&[("local-model.toml", &local_file), ("config.toml", "seed = 3")], &[]).exits(0);
    assert_eq!(local.requests()[0].body["options"]["seed"], 3);

    let config = naming("openai", &configured) + "temperature = 1\nseed = 3\n[request_fields]\ntop_p = 0.5\n";
    let config = format!("\u{feff}{}", config.replace('\n', "\r\n"));
    let flags = ["--seed", "4", "--request-field", "extra.depth=2"].map(String::from);
    doctor(&[("local-model.toml", &local_file), ("config.toml", &config)], &flags).exits(0);
    let sent = &configured.requests()[0].body;
    assert_eq!([&sent["temperature"], &sent["seed"], &sent["top_p"], &sent["extra"]["depth"]], [1.0, 4.0, 0.5, 2.0]);
    assert_eq!(local.request_count(), 1);
}

#[test]
fn another_providers_address_is_not_used() {
    let server = Server::replying(["OK"]);
    let flags = ["--model", "anthropic/other"].map(String::from);
    let outcome = doctor(&[("config.toml", &naming("openai", &server))], &flags).exits(1);
    assert!(outcome.stdout.contains("ANTHROPIC_BASE_URL is not an address"), "{outcome:?}");
    assert_eq!(server.request_count(), 0);
}

#[test]
fn a_faulty_configuration_is_named_but_never_quoted() {
    for (text, complaint) in [
        ("version = 2", "version 2"),
        ("api_key = \"made-up-secret\"", "unknown field `api_key`"),
        ("\nkey = made-up-secret", "line 2"),
        ("concurrency = 0", "concurrency"),
    ] {
        let said = doctor(&[("config.toml", text)], &[]).exits(1).stdout;
        assert!(said.contains("config.toml") && said.contains(complaint) && !said.contains("secret"), "{said}");
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = run(["completions", shell]).exits(0).stdout;
        assert!(script.contains("doctor") && script.contains("base-url"), "{shell}");
    }
}

#[test]
fn doctor_gives_a_reasoning_model_room() {
    let server = Server::start(|request| match request.body["max_tokens"].as_u64() {
        Some(..1000) => Response::error(400, "Could not finish: max_tokens or model output limit was reached."),
        _ => "OK".into(),
    });
    doctor(&[], &server.args("openai")).exits(0);
}

#[test]
fn a_header_is_sent_but_never_shown() {
    let server = Server::start(|request| Response::error(401, &format!("{} is wrong", request.headers["api-key"])));
    let mut command = triplecheck();
    command.env("MADE_UP_KEY", "made-up-azure-key").arg("doctor").args(server.args("openai"));
    let said =
        finish(command.args(["--header", "api-key: $MADE_UP_KEY", "--header", "X-Title=a:b"]), "").exits(1).stdout;
    assert!(said.contains("[key] is wrong") && said.contains("--header"), "{said}");
    let sent = &server.requests()[0].headers;
    assert_eq!([&sent["api-key"], &sent["x-title"]], ["made-up-azure-key", "a:b"]);

    for config in ["headers = [\"made-up-secret\"]", "headers = \"made-up-secret\"", "headers = [\"a secret: b\"]"] {
        let said = doctor(&[("config.toml", config)], &server.args("openai")).exits(1).stdout;
        assert!(said.contains("header") && !said.contains("secret"), "{said}");
    }
    assert_eq!(server.request_count(), 1);
}
