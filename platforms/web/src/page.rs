//! What the app and its page say to each other. `site/main.js` has the other side.

use bevy::prelude::*;
use bevy::render::error_handler::{ErrorType, RenderErrorHandler, RenderErrorPolicy};
use bevy_trodden::{Drawn, Ground};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::saves;
use crate::settings::Settings;
use crate::tools::{Tool, Touch};

#[wasm_bindgen]
extern "C" {
    /// The page's callbacks.
    pub type Page;

    /// An [`Input`] as JSON.
    #[wasm_bindgen(method)]
    fn input(this: &Page) -> String;

    /// A frame has been drawn, with ticks on that back end.
    #[wasm_bindgen(method)]
    fn frame(this: &Page, is_complete: bool, backend: &str);

    /// Keeps both for the next visit.
    #[wasm_bindgen(method)]
    pub fn store(this: &Page, tracks: Vec<u8>, places: String);

    /// Tells the player of something that the app gets past.
    #[wasm_bindgen(method)]
    pub fn notify(this: &Page, message: &str);

    /// The app cannot go on.
    #[wasm_bindgen(method)]
    pub fn stop(this: &Page, is_gpu_lost: bool, cause: &str);
}

/// The controls, and what has been done with them since the last frame.
#[derive(Resource, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    pub settings: Settings,
    pub tool: Tool,
    pub touches: Vec<Touch>,
    /// To the right and ahead, each from -1 to 1.
    pub stick: [f32; 2],
    /// Radians that the view is dragged to the right and down.
    pub turn: [f32; 2],
    /// The logarithm of how much farther away the camera goes.
    pub zoom: f32,
    pub is_reset: bool,
}

pub fn read_input(page: NonSend<Page>, mut input: ResMut<Input>) -> Result {
    *input = serde_json::from_str(&page.input())?;
    Ok(())
}

pub fn report_frame(page: NonSend<Page>, ground: Single<(&Ground, &Drawn)>) {
    let (ground, drawn) = *ground;
    page.frame(drawn.is_complete(), ground.executor().name());
}

/// The host has every track without the GPU, so they are saved first.
pub fn stop_on_render_error() -> RenderErrorHandler {
    RenderErrorHandler(|error, world, _| {
        _ = world.run_system_cached(saves::save);
        let is_lost = error.ty == ErrorType::DeviceLost;
        world.non_send::<Page>().stop(is_lost, &error.description);
        world.write_message(AppExit::Success);
        RenderErrorPolicy::StopRendering
    })
}
