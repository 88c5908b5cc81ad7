//! Puts Godot's shaders together from the renderer's own.

use std::collections::HashMap;

use naga_oil::compose::{
    ComposableModuleDescriptor, Composer, NagaModuleDescriptor, ShaderDefValue,
};
use trodden_draw::shaders::{BUILD_BRICKS, modules};
use trodden_draw::{Settings, Variant};

use crate::translate::translate;

/// The texels in a row of a buffer.
pub const ROW_WORDS: usize = 4096;

/// Has the modules that the shaders import.
pub struct Sources(Composer);

impl Sources {
    pub fn new() -> Result<Self, String> {
        let mut composer = Composer::non_validating();
        let own = [
            ("view.wgsl", include_str!("view.wgsl")),
            ("lights.wgsl", include_str!("lights.wgsl")),
        ];
        let own = own.map(|(name, source)| (name, source.to_owned()));
        let pixel = ("pixel.wgsl", include_str!("pixel.wgsl").to_owned());
        for (file_path, source) in own.into_iter().chain(modules()).chain([pixel]) {
            let module = ComposableModuleDescriptor {
                source: &source,
                file_path,
                ..Default::default()
            };
            (composer.add_composable_module(module)).map_err(|error| error.to_string())?;
        }
        Ok(Self(composer))
    }

    /// The code of a spatial shader.
    pub fn material(&mut self, variant: Variant) -> Result<String, String> {
        let (stages, kind) = match variant.instances() {
            Some(_) => (include_str!("instances.wgsl"), "INSTANCES"),
            None => (include_str!("ground.wgsl"), "GROUND"),
        };
        let translated = translate(&self.compose(stages, variant.names())?, &["Varyings"])?;
        let names = variant.names().chain([kind]);
        let names: String = names.map(|name| format!("#define {name}\n")).collect();
        let length = size_of::<Settings>() / 16;
        let code = include_str!("material.gdshader").replace("TRANSLATED", &translated);
        Ok(format!(
            "{names}#define SETTINGS_LENGTH {length}\n#define ROW_WORDS {ROW_WORDS}u\n{code}"
        ))
    }

    /// The GLSL of the compute shader.
    pub fn kernels(&mut self) -> Result<String, String> {
        let translated = translate(&self.compose(BUILD_BRICKS, ["BUILD_BRICKS"])?, &[])?;
        let code = include_str!("kernels.glsl").replace("TRANSLATED", &translated);
        Ok(format!(
            "#version 450\n#define ROW_WORDS {ROW_WORDS}u\n{code}"
        ))
    }

    fn compose(
        &mut self,
        source: &str,
        names: impl IntoIterator<Item = &'static str>,
    ) -> Result<naga::Module, String> {
        let names = names.into_iter();
        let mut shader_defs =
            HashMap::from_iter(names.map(|name| (name.to_owned(), ShaderDefValue::Bool(true))));
        shader_defs.insert("MATERIAL_BIND_GROUP".into(), ShaderDefValue::UInt(0));
        let shader = NagaModuleDescriptor {
            source,
            shader_defs,
            ..Default::default()
        };
        (self.0.make_naga_module(shader)).map_err(|error| error.emit_to_string(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `scripts/test-godot` names a folder, and has Godot compile what is written there.
    #[test]
    fn every_variant_translates() {
        let mut sources = Sources::new().unwrap();
        for (index, variant) in Variant::covering().enumerate() {
            let code = sources.material(variant).unwrap();
            if let Some(folder) = std::env::var_os("TRODDEN_SHADER_FOLDER") {
                let name = format!("variant_{index}.gdshader");
                std::fs::write(std::path::Path::new(&folder).join(name), code).unwrap();
            }
        }
    }
}
