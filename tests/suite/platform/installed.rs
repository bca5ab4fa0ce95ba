//! The main job from a folder that holds nothing of the project. `scripts/test-install` runs these on installed copies.

use crate::support::{Server, fenced, finish, triplecheck};

const GRAPH: &str = "use ordering\ns1: (Omar, before, Ines)\ns2: (Ines, before, Pia)\ns3: ask (?, before, Ines)";

#[test]
fn check_and_solve_work_from_an_empty_folder() {
    let folder = tempfile::tempdir().unwrap();
    let checked = finish(triplecheck().current_dir(&folder).args(["check", "-", "--json"]), GRAPH).exits(0);
    assert_eq!(checked.json()["answer"], "Omar");

    let server = Server::replying([fenced(GRAPH)]);
    let problem = "Omar speaks before Ines. Ines speaks before Pia. Who speaks before Ines?";
    let mut solve = triplecheck();
    solve.current_dir(&folder).args(["solve", problem, "--json"]).args(server.args("openai"));
    let solved = finish(&mut solve, "").exits(0).json();
    assert_eq!([&solved["status"], &solved["answer"]], ["proved", "Omar"]);
}
