//! Times a call on every back end, and holds AVX2 to its floors against SSE2.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput};
use lanekit::ffi::lanekit::{LK_OK, lk_take_status};
use lanekit::internals::{Level, force_level};

/// What limits a call's speed.
#[derive(Clone, Copy)]
pub enum Bound {
    Compute,
    /// Memory, the divider, shuffles or the cost of the call.
    Other,
}

impl Bound {
    /// How many times as fast as SSE2 AVX2 has to be. These guard against regressions: on a Zen 3
    /// the lowest ratios are 1.73 and 0.82.
    fn floor(self) -> f64 {
        match self {
            Self::Compute => 1.55,
            Self::Other => 0.75,
        }
    }
}

/// A call's least time in seconds, on each supported back end in order.
struct Race {
    name: String,
    bound: Bound,
    seconds: Vec<f64>,
}

pub struct Bench {
    criterion: Criterion,
    races: Vec<Race>,
}

impl Bench {
    pub fn from_arguments() -> Self {
        let criterion = Criterion::default()
            .sample_size(10)
            .warm_up_time(Duration::from_millis(200))
            .measurement_time(Duration::from_secs(1));
        Self { criterion: criterion.configure_from_args(), races: Vec::new() }
    }

    /// Times `call`, unless it is filtered out, and checks that the library accepted it.
    pub fn time(
        &mut self,
        [group, name]: [&str; 2],
        bound: Bound,
        elements: usize,
        mut call: impl FnMut(),
    ) {
        let (mut cases, mut wanted) = (self.criterion.benchmark_group(group), false);
        cases.throughput(Throughput::Elements(elements as u64));
        for level in Level::supported() {
            force_level(level);
            let id = BenchmarkId::new(name, level.name().to_string_lossy());
            cases.bench_function(id, |bencher| {
                wanted = true;
                bencher.iter(&mut call);
            });
        }
        if wanted {
            self.races.push(Race { name: format!("{group}: {name}"), bound, seconds: race(call) });
        }
        assert_eq!(lk_take_status(), LK_OK);
    }

    /// Prints how each back end compares with the one before it. Fails if a floor is missed.
    pub fn verdict(self) -> ExitCode {
        if self.races.is_empty() {
            eprintln!("No benchmark ran.");
            return ExitCode::FAILURE;
        }
        let names = Vec::from_iter(Level::supported().map(|it| it.name().to_string_lossy()));
        if names.len() == 1 {
            return ExitCode::SUCCESS;
        }
        let steps =
            names.windows(2).map(|pair| format!("{:>14}", pair[1].clone() + "/" + &*pair[0]));
        println!("\n{:56}{:>6}{}", "Times as fast", "floor", String::from_iter(steps));
        let mut missed = 0;
        for Race { name, bound, seconds } in &self.races {
            let ratios = seconds.windows(2).map(|pair| format!("{:14.2}", pair[0] / pair[1]));
            let met = seconds[0] / seconds[1] >= bound.floor();
            let mark = if met { "" } else { "  MISSED" };
            println!("{name:56}{:6.2}{}{mark}", bound.floor(), String::from_iter(ratios));
            missed += usize::from(!met);
        }
        println!("{missed} of {} floors missed", self.races.len());
        ExitCode::from(u8::from(missed > 0))
    }
}

/// The back ends take turns, so that a noisy moment, which criterion would charge to one, hits all.
fn race(mut call: impl FnMut()) -> Vec<f64> {
    let mut time = |level, calls: u32| {
        force_level(level);
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        start.elapsed().as_secs_f64() / f64::from(calls)
    };
    let mut calls = 1;
    while time(Level::Baseline, calls) * f64::from(calls) < 1e-3 {
        calls *= 2;
    }
    let mut least = vec![f64::INFINITY; Level::supported().count()];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < 5 || start.elapsed() < Duration::from_millis(400) {
        for (least, level) in least.iter_mut().zip(Level::supported()) {
            *least = least.min(time(level, calls));
        }
        rounds += 1;
    }
    least
}
