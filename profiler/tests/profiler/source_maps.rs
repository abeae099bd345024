//! Tests mapping positions and names through source maps.

use pellucid_profiler::*;
use std::path::Path;

const BUNDLE: &str = "function a(b){return b}a(1);";

fn map() -> sourcemap::SourceMap {
    let mut builder = sourcemap::SourceMapBuilder::new(None);
    let places = [
        (0, "../src/lib.ts", 2, None),
        (9, "../src/lib.ts", 2, Some("identity")),
        (11, "../src/lib.ts", 2, Some("value")),
        (14, "../src/lib.ts", 3, None),
        (23, "../src/main.ts", 7, Some("identity")),
    ];
    for (column, source, line, name) in places {
        builder.add(0, column, line, 0, Some(source), name, false);
    }
    builder.set_source_contents(0, Some("\n\nfunction identity(value) {\n  return value;\n}"));
    builder.into_sourcemap()
}

#[test]
fn an_inline_map_takes_a_function_back_to_its_source() {
    let mut maps = SourceMaps::default();
    let source = format!("{BUNDLE}\n//# sourceMappingURL={}\n", map().to_data_url().unwrap());
    assert!(maps.register("/app/dist/out.js", &source, SourceMaps::read_file).unwrap());

    let function = maps.function(Function::new("a", "/app/dist/out.js", 1, 1));
    assert_eq!(function, Function::new("identity", "/app/src/lib.ts", 3, 1));

    let mut sources = Sources::default();
    maps.add_sources(&mut sources);
    assert_eq!(sources.line("/app/src/lib.ts", 4), Some("  return value;"));
}

#[test]
fn a_map_in_a_file_serves_single_positions() {
    let mut json = Vec::new();
    map().to_writer(&mut json).unwrap();
    let source = format!("{BUNDLE}\n//# sourceMappingURL=maps/out.js.map");
    let read = |path: &Path| {
        assert_eq!(path, Path::new("/app/maps/out.js.map"));
        Ok(json)
    };
    let mut maps = SourceMaps::default();
    assert!(maps.register("file:///app/out.js", &source, read).unwrap());
    let original = OriginalPosition { url: "file:///app/src/main.ts", line: 8, column: 1 };
    assert_eq!(maps.position("file:///app/out.js", 1, 25), Some(original));
    assert_eq!(maps.position("file:///app/out.js", 2, 1), None);

    assert!(!maps.register("plain.js", BUNDLE, SourceMaps::read_file).unwrap());
    assert!(maps.register("bad.js", &source, |_| Ok(b"{".to_vec())).is_err());
}

#[test]
fn a_minified_class_gets_its_name_back() {
    // The first `t` is the class `Polygon`, and the second the parameter `sides`.
    let map = r#"{"version":3,"sources":["a.ts"],"names":["Polygon","sides"],"mappings":"IAAMA,UACJC,IACA"}"#;
    let mut maps = SourceMaps::default();
    maps.register("a.js", "var t=class{f(t){}g(){}}\n//# sourceMappingURL=a.map", |_| Ok(map.into())).unwrap();
    let method = Function { class: Some("t".into()), ..Function::new("g", "a.js", 1, 19) };
    assert_eq!(maps.function(method).label(), "Polygon.g");
}
