//! Plays the scene whose hashes are the same on every platform. See `README.md`.

use trodden::{Ground, Tick};
use trodden_io::{Error, Scene};

/// No cell changes after so many.
pub const TICKS: usize = 240;

/// The scene's grounds after all ticks, and each tick of each ground.
pub fn play(scene: &Scene) -> Result<(Vec<Ground>, Vec<Vec<Tick>>), Error> {
    let (mut grounds, mut playback) = (scene.grounds()?, scene.playback()?);
    let mut ticks = vec![Vec::new(); grounds.len()];
    for _ in 0..TICKS {
        playback.press(&mut Vec::from_iter(&mut grounds))?;
        for (ground, ticks) in grounds.iter_mut().zip(&mut ticks) {
            ticks.push(ground.tick()?);
        }
    }
    Ok((grounds, ticks))
}

/// As `hashes.txt` has them: for each ground a line with its cells' hash and its surface's fingerprint.
pub fn hashes(grounds: &mut [Ground]) -> Result<String, Error> {
    let line = |ground: &mut Ground| {
        let (hash, fingerprint) = (ground.summary()?.hash, ground.surface().fingerprint());
        Ok(format!("{hash:016x} {fingerprint:016x}\n"))
    };
    grounds.iter_mut().map(line).collect()
}
