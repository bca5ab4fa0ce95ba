//! A problem reads alike wherever it is given, and a proved value finds its own option.

use serde_json::{Value, json};

use crate::support::{Server, fenced, finish, run, run_with_input, triplecheck};

const GRAPH: &str = "use ordering\ns1: (Kit, before, Lou)\ns2: (Lou, before, Mo)\nask (?, before, Lou)";

fn problem() -> Value {
    json!({"passage": "Kit runs before Lou. Lou runs before Mo.", "question": "Who runs before Lou?", "options": ["Kit", "Mo"]})
}

#[test]
fn check_and_batches_read_json_as_they_read_the_same_prose() {
    let folder = tempfile::tempdir().unwrap();
    let check = |name: &str, content: String| {
        let path = folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        run_with_input(["check", "-", "--json", "--brief", "--problem", path.to_str().unwrap()], GRAPH)
    };
    let prose = "Kit runs before Lou. Lou runs before Mo. Who runs before Lou? (A) Kit (B) Mo";
    let expected = check("p.txt", prose.to_owned()).json()["diagnostics"].clone();
    assert_eq!(expected[0]["code"], "missing-option");
    assert_eq!(check("p.json", problem().to_string()).json()["diagnostics"], expected);
    assert_eq!(check("p", format!("\u{feff}\r\n{:#}", problem())).json()["diagnostics"], expected);
    assert!(check("p.JSON", "{question: 1}".to_owned()).exits(2).stderr.contains("as a problem in JSON"));

    let problems = [json!(prose), problem(), json!(problem().to_string()), json!({"qestion": "Who?"}), json!(3)];
    let batch = problems.map(|problem| json!({"graph": GRAPH, "problem": problem}).to_string()).join("\n");
    let verdicts = run_with_input(["check", "--batch", "-"], batch).json_lines();
    for verdict in &verdicts[..3] {
        assert_eq!(verdict["diagnostics"], expected);
    }
    assert!(verdicts[3]["diagnostics"][0]["message"].as_str().unwrap().contains("unknown field `qestion`"));
    assert_eq!(verdicts[4]["diagnostics"][0]["code"], "bad-batch-line");
}

#[test]
fn prose_may_begin_with_a_set() {
    assert!(run(["sentences", "{1, 2} is a set. How large is it?"]).exits(0).stdout.contains("s2"));
}

#[test]
fn a_proved_value_becomes_only_the_option_that_says_it() {
    for (value, options, expected) in [
        ("C", ["Talk C", "Talk A", "Talk B"], None),
        ("C", ["C", "A", "B"], Some("A")),
        ("C", ["not C", "A", "B"], None),
        ("-3", ["3", "-3", "0"], Some("B")),
        ("-3", ["3", "0", "−3."], Some("C")),
        ("3", ["-3", "3.5", "Three"], Some("C")),
        ("3", ["-3", "3%", "3-4"], None),
        ("3", ["3", "three", "4"], None),
        ("21", ["20", "1", "twenty-one"], Some("C")),
        ("1200", ["$1,200", "1.200", "12"], Some("A")),
        ("x", ["X", "x", "y"], Some("B")),
        ("new_jazz", ["jazz", "New jazz", "used jazz"], Some("B")),
        ("\"B+\"", ["B", "B-", "B+"], Some("C")),
    ] {
        let server = Server::replying([fenced(&format!("s1: (Kit, pick, {value})\nask Kit.pick"))]);
        let problem =
            json!({"passage": format!("Kit picks {value}."), "question": "What does Kit pick?", "options": options});
        let arguments = ["solve", "--json", "--strict", "--rounds", "1", "-"];
        let solution = finish(triplecheck().args(arguments).args(server.args("openai")), problem.to_string()).json();
        assert_eq!(solution["answer"].as_str(), expected, "{value} among {options:?}");
    }
}
