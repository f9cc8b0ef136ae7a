mod espruino;
mod runtime;
