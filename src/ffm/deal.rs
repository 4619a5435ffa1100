//! When each tile takes its steps, and which task does that.
//!
//! If no feature occurs in two groups, the tiles have no weight in common. A batch then needs one
//! *stage*, in which each tile takes the steps of the batch before and computes its new shares.
//!
//! Otherwise the tiles (a, c) and (b, c) may both use one feature's segment for c. With G groups,
//! tile (a, b) then takes its steps in stage (a + b) mod G, so that the tiles of a stage have no
//! group in common. The shares come in a last stage, in which no latent weight is written.
//!
//! The stages follow from the data, and fix the result. The tasks follow from the threads, and only
//! the speed depends on them.

use std::cmp::Reverse;

use super::summary::Usage;
use super::tiles::{MAX_GROUPS, Tile, Tiling};
use crate::runtime::{Result, TryGrow, try_zeroed};

/// What an entry costs the linear tile, and a dense example any tile, in floats of latent weights.
const LINEAR_COST: usize = 20;
const TILE_COST: usize = 48;
/// What a pair of a sparse example costs beyond the floats of its two blocks.
const PAIR_COST: usize = 48;
/// The floats that a task must step in a stage to repay the barrier after it, and its own copy of
/// the batch. That is about 4 microseconds.
const TASK_WORK: usize = 1 << 14;

/// A tile, with its place in the work.
#[derive(Clone, Copy)]
pub struct Job {
    pub tile: Tile,
    /// Its place among the shares of a response.
    pub number: usize,
    /// The stage in which it takes its steps.
    pub stage: usize,
    pub task: usize,
    /// About the floats that it steps for one example.
    cost: usize,
}

/// The jobs of a model.
pub struct Deal {
    /// By stage, and within that the costliest first.
    pub jobs: Vec<Job>,
    pub stages: usize,
    pub tasks: usize,
}

impl Deal {
    /// Deals all tiles to one task. `usage` is that of `examples` examples.
    pub fn new(tiling: &Tiling, usage: Usage, examples: usize) -> Result<Self> {
        let groups = tiling.groups();
        let stages = if usage.shares_features { groups + 1 } else { 1 };
        let [dense, sparse] = usage.entries;
        let floats = |group: usize, other| dense[group].saturating_mul(tiling.width(other));
        // The pairs of sparse examples are taken to spread over the tiles as their entries do.
        let share =
            |group: usize| sparse[group] as f64 / sparse.iter().sum::<usize>().max(1) as f64;
        let of_pairs = usage.sparse_pairs as f64 * (PAIR_COST + 2 * tiling.shape().dim) as f64;
        let one_way = |a, b| floats(a, b).saturating_add((of_pairs * share(a) * share(b)) as usize);
        let overhead = (TILE_COST * (examples - usage.sparse_examples) / examples).max(1);
        let mut jobs = Vec::new();
        for (number, tile) in tiling.tiles().enumerate() {
            let (stage, cost) = match tile {
                Tile::Linear => {
                    (stages - 1, LINEAR_COST * usage.entries.as_flattened().iter().sum::<usize>())
                }
                Tile::Pairs([a, b]) => (
                    if usage.shares_features { (a + b) % groups } else { 0 },
                    one_way(a, b).saturating_add(if a == b { 0 } else { one_way(b, a) }),
                ),
            };
            jobs.try_push(Job { tile, number, stage, task: 0, cost: overhead + cost / examples })?;
        }
        jobs.sort_unstable_by_key(|job| (job.stage, Reverse(job.cost), job.number));
        Ok(Self { jobs, stages, tasks: 1 })
    }

    /// About the floats that an example steps.
    pub fn work(&self) -> usize {
        self.jobs.iter().map(|job| job.cost).sum()
    }

    /// For each group, whether a task has a tile of its pairs.
    pub fn groups_of(&self, task: usize) -> [bool; MAX_GROUPS] {
        let mut is_used = [false; MAX_GROUPS];
        for job in self.jobs.iter().filter(|job| job.task == task) {
            if let Tile::Pairs([a, b]) = job.tile {
                (is_used[a], is_used[b]) = (true, true);
            }
        }
        is_used
    }

    /// Deals the tiles for batches of that length, to as many of `threads` as they can keep busy.
    ///
    /// There is one task for each thread. With more, a thread that is a little ahead would take
    /// tiles from another, and have to fetch their weights from that one's cache.
    pub fn adapt(&mut self, threads: usize, batch_len: usize) -> Result<()> {
        let (work, costliest) = (self.work(), self.jobs.iter().map(|job| job.cost).max());
        let most = threads.min(work.div_ceil(costliest.unwrap_or(1)));
        let tasks = (batch_len * work / (self.stages * TASK_WORK)).clamp(1, most);
        if tasks == self.tasks {
            return Ok(());
        }
        // Each job goes to the task that has the least in its stage, or else the least in all.
        let mut loads: Vec<([usize; MAX_GROUPS + 1], usize)> = try_zeroed(tasks)?;
        for job in &mut self.jobs {
            let load_of = |&task: &usize| (loads[task].0[job.stage], loads[task].1);
            job.task = (0..tasks).min_by_key(load_of).unwrap_or(0);
            let (by_stage, in_all) = &mut loads[job.task];
            by_stage[job.stage] += job.cost;
            *in_all += job.cost;
        }
        self.tasks = tasks;
        Ok(())
    }
}
