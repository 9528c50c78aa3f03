//! Draws a case from a student's generator for each question. The first question has the stream.

mod generator;
mod random;
mod standard;
mod wire;

use random::Rng;

fn main() {
    let mut rng = Rng::new(wire::hear().parse().unwrap());
    loop {
        let files: [String; 3] = generator::generate(&mut rng);
        wire::say(&wire::pack(&files));
        wire::hear();
    }
}
