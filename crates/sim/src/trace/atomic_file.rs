//! A file that replaces the old one whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::NamedTempFile;

const DRAFT_PREFIX: &str = ".twinstep-";
const DRAFT_SUFFIX: &str = ".draft";

/// Written beside its final place and renamed by [`AtomicFile::commit`]. Dropping it leaves the old file.
pub struct AtomicFile {
    draft: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl AtomicFile {
    /// Makes the folders on the way. If `path` is a link, the file that it leads to is replaced.
    pub fn create(path: &Path) -> io::Result<AtomicFile> {
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let old = fs::metadata(&path).ok();
        let (Some(folder), true) = (path.parent(), old.as_ref().is_none_or(fs::Metadata::is_file)) else {
            return Err(io::Error::other("it is not a plain file"));
        };
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        fs::create_dir_all(folder)?;
        remove_abandoned_drafts(folder);
        // Opened as any new file is, where a temporary one would be private to its owner.
        let draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .suffix(DRAFT_SUFFIX)
            .make_in(folder, |draft| fs::File::create_new(draft))?;
        // Where a file system has no locks, no draft counts as abandoned either.
        draft.as_file().try_lock().ok();
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(AtomicFile { draft: BufWriter::with_capacity(1 << 16, draft), path })
    }

    /// Replaces `path` with `contents`.
    pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
        let mut file = AtomicFile::create(path)?;
        file.write_all(contents.as_ref())?;
        file.commit()
    }

    /// Where it goes, past any links.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub fn commit(self) -> io::Result<()> {
        self.commit_if(|| Ok(true)).map(drop)
    }

    /// Asks `is_wanted` at the last moment, after the wait for the disk, and gives its answer.
    pub fn commit_if(self, is_wanted: impl FnOnce() -> io::Result<bool>) -> io::Result<bool> {
        let draft = self.draft.into_inner()?;
        draft.as_file().sync_data()?;
        let is_wanted = is_wanted()?;
        if is_wanted {
            draft.persist(self.path)?;
        }
        Ok(is_wanted)
    }
}

/// A kill leaves its draft, which may be large. A live one is locked before anything is written to it.
///
/// A process looks once in each folder, or writing many files there would take quadratic time.
fn remove_abandoned_drafts(folder: &Path) {
    static SEARCHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !SEARCHED.lock().expect("no search panics").insert(folder.to_owned()) {
        return;
    }
    let is_draft = |entry: &fs::DirEntry| {
        entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX))
            && entry.metadata().is_ok_and(|draft| draft.is_file() && draft.len() > 0)
    };
    for draft in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_draft) {
        if fs::File::open(draft.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            fs::remove_file(draft.path()).ok();
        }
    }
}

impl Write for AtomicFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    /// Nobody reads the draft, so its bytes can wait for the commit.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
