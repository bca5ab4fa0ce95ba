//! The checker as an MCP server, so that any agent can be the model in the loop.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock, Implementation, ServerCapabilities, ServerConfig};
use rmcp::service::ServerInitializeError;
use rmcp::{ErrorData, ServerHandler, ServiceExt, schemars, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::problem::Problem;
use crate::reasoning::{Case, Prompts, verify_written};
use crate::worker::CheckRunner;
use crate::{Checker, Detail};

const INSTRUCTIONS: &str = "triplecheck proves the answer to a logic, ordering, counting or relationship problem from \
    a graph that you write. Read `guide` once. Translate each sentence of the problem into labelled statements, end \
    with an `ask`, and call `check`. Mend what the diagnostics name and check again, but never bend a statement to \
    fit an option. `proved` means that the answer follows from your graph; that the graph matches the text is up to you. \
    To check an answer against a policy, call `verify`.";

pub(super) async fn serve(checker: Checker) -> anyhow::Result<()> {
    match (Server { runner: CheckRunner::isolated(checker) }).serve(rmcp::transport::stdio()).await {
        Ok(service) => drop(service.waiting().await?),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

#[derive(Deserialize, schemars::JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
struct GuideArguments {
    /// A pack's name, for that pack's guide and examples. Leave it out for the language itself.
    pack: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
struct CheckArguments {
    /// The graph: one statement a line, with no code fence.
    graph: String,
    /// The problem to check the graph against as well: its text, or an object with `passage`, `question`, `options` and
    /// `documents`. Its sentences are s1, s2 and so on.
    problem: Option<serde_json::Value>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
struct ExplainArguments {
    /// The graph.
    graph: String,
    /// A triple such as `(Ann, before, Bo)`.
    triple: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
struct DiffArguments {
    /// One graph.
    first: String,
    /// Another graph of the same things.
    second: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
struct VerifyArguments {
    /// The name of the pack that holds the policy.
    pack: String,
    /// The question, with the facts of the case.
    question: String,
    /// The answer to check.
    answer: String,
    /// The question's facts and the answer's claims. Leave it out to be told how to write them.
    graph: Option<String>,
}

#[derive(Clone)]
struct Server {
    runner: CheckRunner,
}

type ToolOutcome = Result<CallToolResult, ErrorData>;

#[tool_router]
impl Server {
    /// How to write a graph: the language, or one rule pack.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn guide(&self, Parameters(GuideArguments { pack }): Parameters<GuideArguments>) -> CallToolResult {
        match crate::reasoning::guide(self.runner.checker(), pack.as_deref()) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => {
                CallToolResult::error(vec![ContentBlock::text(format!("{error}; call `packs` for the list"))])
            }
        }
    }

    /// The rule packs that a graph can load with `use NAME`.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    fn packs(&self) -> ToolOutcome {
        let packs = self.runner.checker().packs();
        let listed: Vec<_> = packs
            .names()
            .map(|name| match packs.get(name) {
                Ok(pack) => json!({"name": name, "about": pack.file.about}),
                Err(error) => json!({"name": name, "error": error.to_string()}),
            })
            .collect();
        structured(json!({"packs": listed}))
    }

    /// Checks a graph. Gives its status (proved, assumed, consistent, open, conflict, invalid or unknown), the answer
    /// with its reasons, and diagnostics that name the lines at fault.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn check(&self, Parameters(CheckArguments { graph, problem }): Parameters<CheckArguments>) -> ToolOutcome {
        let problem = match problem.map(Problem::from_value).transpose() {
            Ok(problem) => problem,
            Err(error) => return Err(ErrorData::invalid_params(format!("cannot read `problem`: {error}"), None)),
        };
        structured(self.runner.check_against(&graph, problem.as_ref(), Detail::Explained).await)
    }

    /// Why a triple must hold in a graph, down to the graph's lines; or a world in which it fails.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn explain(&self, Parameters(arguments): Parameters<ExplainArguments>) -> ToolOutcome {
        structured(self.runner.explain(&arguments.graph, &arguments.triple).await)
    }

    /// Checks each claim of an answer against a policy: it follows, is contradicted (with the right value), depends on
    /// facts that were not given, or is not translated. Call it without `graph` first.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn verify(&self, Parameters(arguments): Parameters<VerifyArguments>) -> ToolOutcome {
        let VerifyArguments { pack, question, answer, graph } = arguments;
        let prompts = Prompts::default();
        let outcome = match (Case::new(&self.runner, &prompts, &[pack], &question, &answer), graph) {
            (Ok(case), Some(graph)) => verify_written(&case, &graph).await.map(structured),
            (Ok(case), None) => {
                case.instructions().map(|text| Ok(CallToolResult::success(vec![ContentBlock::text(text)])))
            }
            (Err(error), _) => Err(error),
        };
        outcome.unwrap_or_else(|error| Ok(CallToolResult::error(vec![ContentBlock::text(error.to_string())])))
    }

    /// Whether two graphs allow the same worlds; if not, a world that only one allows.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn diff(&self, Parameters(DiffArguments { first, second }): Parameters<DiffArguments>) -> ToolOutcome {
        structured(self.runner.diff(&first, &second).await)
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}

fn structured(value: impl Serialize) -> ToolOutcome {
    let value = serde_json::to_value(value).map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    Ok(CallToolResult::structured(value))
}
