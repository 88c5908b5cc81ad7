//! The keys of a scene that name files.

use std::path::Path;

use toml_edit::visit_mut::{VisitMut, visit_table_like_kv_mut};
use toml_edit::{DocumentMut, Formatted, Item, KeyMut};

use crate::Error;
use crate::paths::relative;

const PATH_KEYS: &[&str] = &[
    "heightmap",
    "textures",
    "color",
    "normal",
    "height",
    "roughness",
    "occlusion",
    "maps",
    "mask",
    "holes",
    "file",
    "blend_maps",
    "image",
];

/// Makes the paths that were relative to the folder `from`, or absolute, relative to `to`.
pub(super) fn rebase(tables: &mut DocumentMut, from: &Path, to: &Path) -> Result<(), Error> {
    let is_same_folder = from.canonicalize().ok() == to.canonicalize().ok();
    let mut visitor = Rebase {
        from,
        to,
        is_same_folder,
        is_in_path: false,
        outcome: Ok(()),
    };
    visitor.visit_document_mut(tables);
    visitor.outcome
}

struct Rebase<'a> {
    from: &'a Path,
    to: &'a Path,
    is_same_folder: bool,
    is_in_path: bool,
    outcome: Result<(), Error>,
}

impl VisitMut for Rebase<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut, item: &mut Item) {
        self.is_in_path = PATH_KEYS.contains(&key.get());
        visit_table_like_kv_mut(self, key, item);
    }

    fn visit_string_mut(&mut self, text: &mut Formatted<String>) {
        let path = text.value().replace('\\', "/");
        if !self.is_in_path || (self.is_same_folder && Path::new(&path).is_relative()) {
            return;
        }
        match relative(&self.from.join(path), self.to) {
            Ok(path) => {
                let decor = text.decor().clone();
                *text = Formatted::new(path);
                *text.decor_mut() = decor;
            }
            Err(error) => self.outcome = Err(error),
        }
    }
}
