//! A dedicated server, with no engine and no GPU. It merges a player's input into its ticks and sends
//! them out as bytes; a peer that joins late starts from a snapshot.

use trodden::glam::DVec2;
use trodden::*;

fn main() -> Result<(), Error> {
    for (name, mut ground) in ["server", "player", "joiner"].into_iter().zip(play()?) {
        let Summary { contacts, hash, .. } = ground.summary()?;
        println!("{name}: {contacts} contacts, hash {hash:016x}");
    }
    Ok(())
}

/// Every peer builds the same ground.
fn meadow() -> Result<Ground, Error> {
    let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2);
    let terrain = Terrain::new(
        Heightfield::level(DVec2::splat(100.0))?,
        Material::new([snow]),
    )?;
    Ground::new(terrain, FieldSettings::default())
}

fn play() -> Result<[Ground; 3], Error> {
    let [mut server, mut player, mut joiner] = [meadow()?, meadow()?, meadow()?];
    for step in 0..20 {
        let (boot, x) = [(Shape::LeftBoot, -0.1), (Shape::RightBoot, 0.1)][step % 2].clone();
        player.press(&Contact::new(boot, DVec2::new(x, -0.7 * step as f64)).with_mass(80.0))?;
        let input = player.take_tick().to_bytes();

        server.queue(&Tick::from_bytes(&input)?.contacts_only())?;
        let broadcast = server.tick()?.to_bytes();

        player.apply(&Tick::from_bytes(&broadcast)?)?;
        match step {
            ..10 => {}
            10 => joiner.load(&server.save()?)?,
            _ => joiner.apply(&Tick::from_bytes(&broadcast)?)?,
        }
    }
    Ok([server, player, joiner])
}

#[test]
fn all_peers_have_the_first_print_and_one_hash() -> Result<(), Error> {
    let mut peers = play()?;
    let hash = peers[0].summary()?.hash;
    for peer in &mut peers {
        assert!(peer.probe(DVec2::new(-0.1, 0.0)).unwrap().offset < -0.1);
        assert_eq!((peer.ticks(), peer.summary()?.hash), (20, hash));
    }
    Ok(())
}
