mod assembler;
mod buses;
mod loading;
mod processor;
mod rig;
mod simavr;
mod system;
mod timers;
