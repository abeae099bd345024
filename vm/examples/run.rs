fn main() {
    let path = std::env::args().nth(1).expect("a script");
    let source = std::fs::read_to_string(&path).expect("a readable script");
    let stress = std::env::args().any(|it| it == "--gc-stress");
    let (output, error) = pellucid::bootstrap::run(&path, &source, stress, std::time::Duration::from_secs(120));
    print!("{output}");
    if let Some(error) = error {
        eprintln!("{error}");
        std::process::exit(1);
    }
}
