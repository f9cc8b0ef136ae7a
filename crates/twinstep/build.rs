//! The examples are built into the binary, and Cargo cannot see that from the source.

fn main() {
    println!("cargo::rerun-if-changed=../../examples");
}
