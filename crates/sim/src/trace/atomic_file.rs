//! A file that replaces the old one whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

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
        fs::create_dir_all(folder)?;
        // Opened as any new file is, where a temporary one would be private to its owner.
        let draft = tempfile::Builder::new()
            .prefix(".twinstep-")
            .make_in(folder, |draft| fs::File::create_new(draft))?;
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

    pub fn commit(self) -> io::Result<()> {
        let draft = self.draft.into_inner()?;
        draft.as_file().sync_data()?;
        draft.persist(self.path)?;
        Ok(())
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
