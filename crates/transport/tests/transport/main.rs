mod belts;
mod blocks;
mod line;
mod merges;
mod random_lines;
