//! Translation in small, constrained steps, for weak models.

pub(super) const TEMPLATES: &[(&str, &str)] = super::templates![];

pub(super) fn translator<'a>(
    _task: super::Task<'a>,
) -> Result<Option<Box<dyn super::Translator + 'a>>, super::SolveError> {
    Ok(None)
}
