//! Runs ticks, and exchanges them with peers.

use std::sync::RwLockWriteGuard;

use trodden::{Ground, Tick};

use crate::bytes::TroddenBytes;
use crate::ground::{TroddenGround, changing};
use crate::pointer::{create, slice};
use crate::status::{Result, TroddenStatus, guard};

/// A failure of the page file is reported before a tick, so that an error means that none has run.
unsafe fn refreshed<'a>(ground: *mut TroddenGround) -> Result<RwLockWriteGuard<'a, Ground>> {
    let mut ground = changing(ground)?;
    ground.refresh()?;
    Ok(ground)
}

/// Runs what is queued. Call it tick_rate times a second. Unless `tick` is NULL, it gets what peers must apply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_tick(
    ground: *mut TroddenGround,
    tick: *mut *mut TroddenBytes,
) -> TroddenStatus {
    let run = || -> Result<Tick> { Ok(refreshed(ground)?.tick()?) };
    match tick.is_null() {
        true => guard(|| run().map(drop)),
        false => create("tick", tick, || Ok(TroddenBytes(run()?.to_bytes()))),
    }
}

/// On a client: runs a tick of the server's, which must be the next. After an error nothing has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_apply(
    ground: *mut TroddenGround,
    tick: *const u8,
    length: usize,
) -> TroddenStatus {
    guard(|| Ok(refreshed(ground)?.apply(&Tick::from_bytes(slice("tick", tick, length)?)?)?))
}

/// On a client, tick_rate times a second: takes what is queued, to send to the server. Windows show it at once, and
/// for up to a second. Queries wait for the server's tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_take_input(
    ground: *mut TroddenGround,
    input: *mut *mut TroddenBytes,
) -> TroddenStatus {
    create("input", input, || {
        let mut ground = changing(ground)?;
        let input = ground.take_tick();
        ground.predict(&input);
        Ok(TroddenBytes(input.to_bytes()))
    })
}

/// On a server: queues a client's contacts, and not its resets or its weather.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_queue_input(
    ground: *mut TroddenGround,
    input: *const u8,
    length: usize,
) -> TroddenStatus {
    guard(|| {
        let input = Tick::from_bytes(slice("input", input, length)?)?;
        Ok(changing(ground)?.queue(&input.contacts_only())?)
    })
}
