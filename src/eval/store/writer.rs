//! Writes a run folder so that an interruption at any point loses no recorded item.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};

use super::reader::Entry;
use super::{ITEMS_FILE, LOCK_FILE, MANIFEST_FILE, Manifest, Outcome, Record, Run};

/// A killed process loses nothing that it has written; this bounds what a power cut can lose.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// The only writer of a run folder.
pub(crate) struct Writer {
    pub run: Run,
    items: File,
    synced: Instant,
    /// The system releases this lock however the process ends.
    _lock: File,
}

impl Writer {
    /// Starts a run, or resumes the one in `folder` if its settings are the same.
    pub fn open(folder: &Path, manifest: &Manifest) -> anyhow::Result<Self> {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let lock = lock(folder)?;
        let is_begun = folder.join(MANIFEST_FILE).exists() || folder.join(ITEMS_FILE).exists();
        let earlier = is_begun.then(|| Run::open(folder)).transpose()?;
        // A first try that never reached a model, say for a misspelt name, does not tie the folder to its settings.
        let has_results = |run: &Run| run.spent.calls > 0 || run.finished().next().is_some();
        let run = match earlier.filter(|run| has_results(run) || run.manifest.changes(manifest).is_empty()) {
            Some(run) => {
                let (before, now) = (run.manifest.settings.prices, manifest.settings.prices);
                ensure!(
                    now.is_none() || now == before,
                    "{0} holds a run with other prices; set the new ones with `triplecheck rescore {0} --input-price … --output-price …`",
                    folder.display()
                );
                let mut manifest = manifest.clone();
                manifest.settings.prices = before;
                let changes = run.manifest.changes(&manifest);
                ensure!(
                    changes.is_empty(),
                    "{} holds a run with other settings: {}. Use the same ones to resume it, or another --out",
                    folder.display(),
                    changes.join("; ")
                );
                run
            }
            None => {
                write_manifest(folder, manifest)?;
                File::create(folder.join(ITEMS_FILE)).with_context(|| cannot_write(folder))?;
                Run::open(folder)?
            }
        };
        Self::append_to(run, lock)
    }

    /// Takes over an existing run, whatever its settings.
    pub fn existing(folder: &Path) -> anyhow::Result<Self> {
        Manifest::read(folder)?;
        let lock = lock(folder)?;
        Self::append_to(Run::open(folder)?, lock)
    }

    fn append_to(run: Run, lock: File) -> anyhow::Result<Self> {
        let items = OpenOptions::new().create(true).append(true).open(run.folder.join(ITEMS_FILE));
        let items = items.and_then(|items| items.set_len(run.whole_bytes).map(|()| items));
        let items = items.with_context(|| cannot_write(&run.folder))?;
        Ok(Self { run, items, synced: Instant::now(), _lock: lock })
    }

    pub fn append(&mut self, record: &Record) -> anyhow::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        self.items.write_all(&line).with_context(|| {
            format!(
                "{}; the items recorded so far are safe, and the same command resumes",
                cannot_write(&self.run.folder)
            )
        })?;
        let (id, outcome) = (record.item.id.clone(), record.outcome);
        self.run.index.insert(record.position, Entry { id, outcome, offset: self.run.whole_bytes, length: line.len() });
        self.run.whole_bytes += line.len() as u64;
        self.run.spent.add(&record.spend);
        if self.synced.elapsed() >= SYNC_EVERY {
            self.sync()?;
        }
        Ok(())
    }

    fn sync(&mut self) -> anyhow::Result<()> {
        self.items.sync_data().with_context(|| cannot_write(&self.run.folder))?;
        self.synced = Instant::now();
        Ok(())
    }

    pub fn close(mut self) -> anyhow::Result<Run> {
        self.sync()?;
        Ok(self.run)
    }

    /// Passes every line through `change`, replaced ones too, and then stores the manifest as it now stands.
    pub fn rewrite(self, mut change: impl FnMut(&mut Record)) -> anyhow::Result<Run> {
        let folder = &self.run.folder;
        let path = folder.join(ITEMS_FILE);
        let lines = io::BufReader::new(File::open(&path)?);
        replace_file(&path, |file| {
            for record in serde_json::Deserializer::from_reader(lines).into_iter() {
                let mut record = record?;
                change(&mut record);
                serde_json::to_writer(&mut *file, &record)?;
                file.write_all(b"\n")?;
            }
            Ok(())
        })
        .with_context(|| cannot_write(folder))?;
        write_manifest(folder, &self.run.manifest)?;
        Run::open(folder)
    }

    /// Whether the item at this position needs no more work.
    pub fn is_finished(&self, position: usize) -> bool {
        self.run.outcome_at(position).is_some_and(|outcome| outcome != Outcome::Failed)
    }
}

fn cannot_write(folder: &Path) -> String {
    format!("cannot write to {}", folder.display())
}

fn lock(folder: &Path) -> anyhow::Result<File> {
    let file = OpenOptions::new().create(true).append(true).open(folder.join(LOCK_FILE));
    let file = file.with_context(|| cannot_write(folder))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!("another triplecheck is writing to {}; wait for it, or use another --out", folder.display())
        }
        Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", folder.display())),
    }
}

fn write_manifest(folder: &Path, manifest: &Manifest) -> anyhow::Result<()> {
    let text = serde_json::to_string_pretty(manifest)?;
    replace_file(&folder.join(MANIFEST_FILE), |file| writeln!(file, "{text}")).with_context(|| cannot_write(folder))
}

/// Leaves either the old file or the whole new one.
pub(in crate::eval) fn replace_file(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let open = |draft: &Path| File::create_new(draft);
    let mut draft = BufWriter::new(tempfile::Builder::new().make_in(path.parent().unwrap_or(Path::new(".")), open)?);
    fill(&mut draft)?;
    let draft = draft.into_inner()?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
