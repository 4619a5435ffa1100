//! Prints e.

fn main() {
    let mut values = [1.0];
    lanekit::Elementary::Exp.apply(&mut values);
    println!("{:.3}", values[0]);
}
