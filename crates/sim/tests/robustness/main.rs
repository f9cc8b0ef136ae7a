//! No input breaks it: damaged files, random machines, and files as people save them.

#[path = "../damage/mod.rs"]
mod damage;
mod damaged_files;
mod damaged_formulas;
mod damaged_text;
mod limits;
mod machines;
mod random_keys;
mod random_scenes;
mod sample;
mod saved_files;
#[path = "../scenes/mod.rs"]
mod scenes;
mod soundness;
