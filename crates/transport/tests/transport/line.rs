//! A line to try things on. Its parts are 0.2 m square unless a test says otherwise.

use parry3d_f64::math::{Pose, Vec3};
use parry3d_f64::shape::Cuboid;
use twinstep_transport::{Belt, Block, Model, Path, Scratch, State, step};

pub const STEP: f64 = 0.01;
pub const HALF: Vec3 = Vec3::new(0.1, 0.05, 0.1);

pub struct Line {
    pub model: Model,
    pub state: State,
    pub scratch: Scratch,
    pub count: u32,
}

/// In plan: x and z.
pub fn point([x, z]: [f64; 2]) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

pub fn straight(from: [f64; 2], to: [f64; 2]) -> Belt {
    Belt { path: Path::straight(point(from), point(to)).unwrap(), width: 0.6 }
}

pub fn arc(from: [f64; 2], to: [f64; 2], centre: [f64; 2]) -> Belt {
    Belt { path: Path::arc(point(from), point(to), point(centre)).unwrap(), width: 0.6 }
}

pub fn block(centre: [f64; 3], half: [f64; 3]) -> Block {
    Block { pose: Pose::from_translation(centre.into()), half: half.into() }
}

impl Line {
    pub fn new(belts: &[Belt], speed: f64, blocks: Vec<Block>) -> Line {
        let model = Model::new(belts, 0.25, STEP);
        let mut state = State::new(&model, blocks);
        (0..belts.len()).for_each(|belt| state.set_speed(&model, belt, speed));
        Line { model, state, scratch: Scratch::default(), count: 0 }
    }

    pub fn add(&mut self, at: [f64; 2]) -> u32 {
        self.add_block(Block { pose: Pose::from_translation(point(at).with_y(HALF.y)), half: HALF })
    }

    pub fn add_block(&mut self, block: Block) -> u32 {
        self.state.add(&self.model, self.count, &block);
        self.count += 1;
        self.count - 1
    }

    pub fn set_speed(&mut self, belt: usize, speed: f64) {
        self.state.set_speed(&self.model, belt, speed);
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds / STEP).round() as u32)
            .for_each(|_| step(&self.model, &mut self.state, &mut self.scratch));
    }

    /// Also gives the deepest that two parts were ever in each other.
    pub fn run_watched(&mut self, seconds: f64) -> f64 {
        let mut deepest = 0f64;
        for _ in 0..(seconds / STEP).round() as u32 {
            self.run(STEP);
            let blocks: Vec<Block> = (0..self.count).map(|id| self.state.block(&self.model, id)).collect();
            for (place, a) in blocks.iter().enumerate() {
                for b in
                    blocks[..place].iter().filter(|b| b.pose.translation.distance(a.pose.translation) < 0.5)
                {
                    let (first, second) = (Cuboid::new(a.half), Cuboid::new(b.half));
                    let apart = |pose: Pose, a, b| {
                        parry3d_f64::query::sat::cuboid_cuboid_find_local_separating_normal_oneway(
                            a, b, &pose,
                        )
                        .0
                    };
                    let gap = apart(a.pose.inv_mul(&b.pose), &first, &second);
                    deepest = deepest.max(-gap.max(apart(b.pose.inv_mul(&a.pose), &second, &first)));
                }
            }
        }
        deepest
    }

    pub fn at(&self, id: u32) -> Vec3 {
        self.state.block(&self.model, id).pose.translation
    }

    #[track_caller]
    pub fn assert_at(&self, id: u32, expected: [f64; 2], tolerance: f64) {
        let found = self.at(id);
        assert!(
            found.with_y(0.0).distance(point(expected)) <= tolerance,
            "{id} is at {found}, not {expected:?}"
        );
    }
}
