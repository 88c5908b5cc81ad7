//! Tells a deformer's motion from a teleport.

use glam::Vec3;

/// Metres a second that nothing gains at once.
const JUMP: f32 = 30.0;
/// Metres a second.
const FASTEST: f32 = 300.0;
/// Seconds. What a fixed step moves stands still in some frames, but never for this long.
const LONGEST_STEP: f32 = 0.07;

/// What a frame's move was.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Move {
    Steady,
    Jump,
    /// It goes on as it jumped, so that jump was only a sudden start.
    Launch,
}

#[derive(Default)]
pub(super) struct Pace {
    /// Metres a second, without jumps.
    speed: f32,
    /// The velocity of the last move, if that was a jump.
    jump: Option<Vec3>,
    /// Seconds since the last move.
    idle: f32,
}

impl Pace {
    /// Metres a second: 0 in a frame in which it stood still or jumped.
    pub fn speed(&self) -> f32 {
        if self.idle == 0.0 && self.jump.is_none() {
            self.speed
        } else {
            0.0
        }
    }

    pub fn follow(&mut self, moved: Vec3, seconds: f32) -> Move {
        if moved == Vec3::ZERO {
            self.idle += seconds;
            if self.idle > LONGEST_STEP || (self.speed == 0.0 && self.jump.is_none()) {
                *self = Self::default();
            }
            return Move::Steady;
        }
        let velocity = moved / (std::mem::take(&mut self.idle) + seconds);
        let speed = velocity.length();
        let goes_on = |jump: Vec3| jump.distance(velocity) < 0.6 * speed.max(jump.length());
        let (jump, is_possible) = (self.jump.take(), speed <= FASTEST);
        // A frame may hold twice as many fixed steps as the one before.
        let kind = if is_possible && speed <= 2.0 * self.speed + JUMP {
            Move::Steady
        } else if is_possible && jump.is_some_and(goes_on) {
            Move::Launch
        } else {
            self.jump = Some(velocity);
            return Move::Jump;
        };
        self.speed = speed;
        kind
    }
}
