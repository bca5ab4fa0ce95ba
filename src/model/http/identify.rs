//! Asks Ollama about a model.

use serde_json::{Value, json};

use super::failure::{Failure, one_line};
use super::protocol::nonempty;
use super::settings::{Description, Settings};
use super::transport::Transport;
use crate::model::ModelError;

/// Fills in the model's digest and size, and tells whether it thinks.
/// A proxy may offer only the chat endpoint, so all may stay unknown.
pub(super) async fn identify(
    transport: &Transport,
    settings: &Settings,
    description: &mut Description,
) -> Result<bool, ModelError> {
    let tags = match transport.look_up("/api/tags", None).await {
        Ok(tags) => tags,
        Err(failure @ Failure::Unreachable(_)) => return Err(transport.explain(failure)),
        Err(_) => return Ok(false),
    };
    let plain = |name: &str| name.trim_end_matches(":latest").to_lowercase();
    let is_ours = |model: &&Value| model["name"].as_str().map(plain) == Some(plain(&settings.name));
    let Some(model) = tags["models"].as_array().into_iter().flatten().find(is_ours) else { return Ok(false) };
    description.digest = nonempty(&model["digest"]);
    description.parameters = model["details"]["parameter_size"].as_str().and_then(parameter_count);
    if let Some(host) = nonempty(&model["remote_host"]) {
        settings.notify(&format!("{} is a cloud model: prompts go to {}", description.model(), one_line(&host)));
    }
    let shown = transport.look_up("/api/show", Some(json!({"model": settings.name}))).await.unwrap_or_default();
    Ok(shown["capabilities"].as_array().is_some_and(|capabilities| capabilities.contains(&json!("thinking"))))
}

/// Reads a size such as `134.52M` or `1.7B`.
fn parameter_count(size: &str) -> Option<u64> {
    let units = [('K', 1e3), ('M', 1e6), ('B', 1e9), ('T', 1e12)];
    let size = size.trim().to_uppercase();
    let (number, unit) = units.into_iter().find_map(|(letter, unit)| Some((size.strip_suffix(letter)?, unit)))?;
    Some((number.parse::<f64>().ok()? * unit).round() as u64).filter(|&count| count > 0)
}
