//! Shares a ground over any transport that is reliable and keeps the order.
//!
//! A server has a [`Publisher`] for each ground, and each client a [`Subscriber`]. They exchange plain
//! bytes, which hold the ticks, a late joiner's snapshot in parts, the clients' input, hashes and repairs.
//!
//! ```
//! use trodden::sync::{Publisher, Subscriber};
//! use trodden::{glam::*, *};
//!
//! let snow = Material::new([Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2)]);
//! let level = Terrain::new(Heightfield::level(DVec2::splat(100.0))?, snow)?;
//! let mut server = Ground::new(level.clone(), FieldSettings::default())?;
//! let mut client = Ground::new(level, FieldSettings::default())?;
//! let (mut publisher, mut subscriber) = (Publisher::default(), Subscriber::default());
//! publisher.add(7);
//! publisher.set_players(7, [DVec3::ZERO]);
//!
//! client.press(&Contact::new(Shape::LeftBoot, DVec2::ZERO).with_mass(80.0))?;
//! while client.probe(DVec2::ZERO).unwrap().offset == 0.0 {
//!     // A tick of the client's.
//!     subscriber.take_input(&mut client)?;
//!     subscriber.update(&mut client, |_| {})?;
//!     for bytes in subscriber.take_packets() {
//!         publisher.receive(7, &server, &bytes)?;
//!     }
//!     // A tick of the server's.
//!     publisher.queue_input(&mut server)?;
//!     let tick = server.tick()?;
//!     publisher.publish(&mut server, &tick)?;
//!     for packet in publisher.take_packets(&mut server)? {
//!         subscriber.receive(&packet.bytes)?;
//!     }
//! }
//! # Ok::<(), Error>(())
//! ```

mod checker;
mod gate;
mod lane;
mod message;
mod publisher;
mod subscriber;
mod tick_coder;
mod transfer;

pub use gate::Limits;
pub use publisher::{Packet, Publisher};
pub use subscriber::Subscriber;

pub use crate::field::Snapshot;
