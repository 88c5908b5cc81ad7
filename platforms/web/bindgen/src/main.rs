//! Writes a WebAssembly file and its JavaScript into a folder: `trodden-web-bindgen FILE FOLDER`.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: trodden-web-bindgen FILE FOLDER".into());
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(file)
        .web(true)?
        .out_name("playground")
        .remove_name_section(true)
        .generate(folder)?;
    Ok(())
}
