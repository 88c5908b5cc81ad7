pub fn open(_: &crate::cli::Studio) -> anyhow::Result<()> {
    Ok(())
}
