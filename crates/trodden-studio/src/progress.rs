use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on standard error, if that is a terminal. It goes when it is dropped.
pub fn bar(what: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:10} {wide_bar} {percent:>3}%")
        .expect("the template is valid");
    ProgressBar::new(length)
        .with_style(style)
        .with_prefix(what)
        .with_finish(ProgressFinish::AndClear)
}

/// Moves a bar as a library reports how much is done, of how much.
pub fn reporter(what: &'static str) -> impl Fn(u64, u64) + Send + Sync + 'static {
    let bar = bar(what, 1);
    move |done, length| {
        bar.set_length(length);
        bar.set_position(done);
    }
}
