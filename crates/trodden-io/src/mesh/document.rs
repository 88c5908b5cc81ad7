//! Opens a glTF file, with all of its data decompressed.

use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;
use gltf::json::validation::{Error as Fault, Validate};
use gltf::json::{Buffer, Index, Root};
use gltf::{Document, Gltf};

use super::{draco, meshopt};
use crate::error::Cause;
use crate::reading::Reading;
use crate::source::FileSystem;

/// Extensions with these in their names change only what is not read here.
const COSMETIC: &[&str] = &["material", "texture", "light"];
const QUANTIZATION: &str = "KHR_mesh_quantization";

pub(super) struct GltfFile {
    pub document: Document,
    /// Its text, which still has the materials.
    pub json: Vec<u8>,
    buffers: Vec<Vec<u8>>,
    /// Whether positions, normals and UVs may be any integers.
    pub is_quantized: bool,
    /// The buffers that are files of their own.
    pub files: Vec<PathBuf>,
}

impl GltfFile {
    pub fn open(path: &Path, reading: &Reading) -> Result<Self, Cause> {
        let mut bytes = Vec::new();
        reading.open(path)?.read_to_end(&mut bytes)?;
        if !bytes.starts_with(b"glTF") {
            bytes = encoding_rs::UTF_8
                .decode(&bytes)
                .0
                .into_owned()
                .into_bytes();
        } else if bytes
            .get(8..12)
            .is_none_or(|length| matches!(length, [0..12, 0, 0, 0]))
        {
            return Err("the GLB header is damaged".into());
        }
        let Gltf { document, mut blob } = Gltf::from_slice_without_validation(&bytes)
            .map_err(|error| format!("not a whole glTF or GLB file: {error}"))?;
        let mut root = document.into_json();
        let is_quantized = (root.extensions_used.iter().chain(&root.extensions_required))
            .any(|name| name == QUANTIZATION);
        keep_geometry(&mut root)?;

        let json = match bytes.starts_with(b"glTF") {
            true => gltf::Glb::from_slice(&bytes)?.json.into_owned(),
            false => bytes,
        };

        let (mut buffers, mut files) = (Vec::new(), Vec::new());
        for (index, buffer) in root.buffers.iter().enumerate() {
            buffers.push(match &buffer.uri {
                _ if meshopt::is_fallback(buffer) => Vec::new(),
                Some(uri) => read_uri("buffer", uri, path, reading.fs, &mut files)?,
                // A fallback need not say that it is one.
                None if index > 0 => blob.take().unwrap_or_default(),
                None => blob.take().ok_or("the binary chunk is missing")?,
            });
        }
        meshopt::decompress(&mut root, &mut buffers)?;
        draco::decompress(&mut root, &mut buffers)?;
        Ok(Self {
            document: validate(root)?,
            is_quantized,
            json,
            buffers,
            files,
        })
    }

    /// The bytes of a buffer view, if they are all there.
    pub fn view(&self, index: usize) -> Option<&[u8]> {
        let view = self.document.views().nth(index)?;
        slice(
            &self.buffers,
            view.buffer().index(),
            view.offset(),
            view.length(),
        )
    }
}

/// Bytes of a buffer, if they are all there.
pub(super) fn slice(
    buffers: &[Vec<u8>],
    buffer: usize,
    offset: usize,
    length: usize,
) -> Option<&[u8]> {
    buffers.get(buffer)?.get(offset..)?.get(..length)
}

/// Adds decompressed bytes to a file, as a buffer of their own.
pub(super) fn add_buffer(
    root: &mut Root,
    buffers: &mut Vec<Vec<u8>>,
    bytes: Vec<u8>,
) -> Index<Buffer> {
    let buffer = Buffer {
        byte_length: bytes.len().into(),
        name: None,
        uri: None,
        extensions: None,
        extras: Default::default(),
    };
    buffers.push(bytes);
    root.push(buffer)
}

/// The bytes of a buffer or a texture of the file at `path`. A file of their own is added to `files`.
pub(super) fn read_uri(
    what: &str,
    uri: &str,
    path: &Path,
    fs: &FileSystem,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<u8>, Cause> {
    if uri.starts_with("data:") {
        let (_, data) = (uri.split_once(";base64,")).ok_or(format!("a {what} is not base64"))?;
        return Ok(base64::prelude::BASE64_STANDARD.decode(data)?);
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let file = path.parent().unwrap_or(path).join(name.replace('\\', "/"));
    if !fs.is_file(&file) {
        return Err(format!("its {what} {} is missing", file.display()).into());
    }
    let bytes = fs.read(&file)?;
    files.push(file);
    Ok(bytes)
}

/// Refuses a file whose geometry needs more than is known here, and drops the rest of it.
fn keep_geometry(root: &mut Root) -> Result<(), Cause> {
    let required = std::mem::take(&mut root.extensions_required);
    let is_known = |name: &str| {
        [QUANTIZATION, draco::EXTENSION].contains(&name)
            || meshopt::EXTENSIONS.contains(&name)
            || COSMETIC.iter().any(|part| name.contains(part))
    };
    if let Some(name) = required.iter().find(|name| !is_known(name)) {
        return Err(format!("it needs the extension {name}: export it again without that").into());
    }
    // What is not read need not be valid.
    (root.materials, root.textures, root.images, root.animations) = Default::default();
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        (primitive.material, primitive.targets) = (None, None);
        if primitive
            .attributes
            .values()
            .any(|index| index.value() >= root.accessors.len())
        {
            return Err("a primitive names an accessor that does not exist".into());
        }
    }
    Ok(())
}

/// The `gltf` crate wants a buffer view of every accessor, though the standard makes one without it
/// all zeros. It also wants the bounds of positions, which are not read.
fn validate(root: Root) -> Result<Document, Cause> {
    let mut faults = Vec::new();
    root.validate(&root, gltf::json::Path::new, &mut |path, fault| {
        let path = path();
        let is_optional = |end| path.as_str().ends_with(end);
        if fault != Fault::Missing || ![".bufferView", ".min", ".max"].into_iter().any(is_optional)
        {
            faults.push((path, fault));
        }
    });
    match faults.is_empty() {
        true => Ok(Document::from_json_without_validation(root)),
        false => Err(gltf::Error::Validation(faults).into()),
    }
}
