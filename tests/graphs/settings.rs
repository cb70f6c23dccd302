//! Where a task's device comes from. Each case is a process, with its own folder and environment.

use crate::harness::*;
use guanaco::Result;
use guanaco::prelude::*;

/// The default device and those of three tasks, or the error. `CODE` says what the code sets.
fn placement() -> Result<String> {
    let (code, mut graph) = (std::env::var("CODE").unwrap_or_default(), Graph::new("s0"));
    let in_code = |level: &str| {
        code.contains(level).then(|| format!("threaded:0/{}", level.len()).parse::<AnyDevice>()).transpose()
    };
    guanaco::set_default_device(in_code("default")?);
    in_code("graph")?.map(|device| graph.on(device));
    let a = output(&mut graph, "a", 100);
    let first = update(&mut graph, "t0", a, 1, 1);
    in_code("task")?.map(|device| first.on(device));
    update(&mut graph, "t1", a, 1, 1);
    let plan = graph.freeze()?;
    Ok(format!(
        "{} {} {}",
        guanaco::default_device()?,
        plan.device_of("t0")?.unwrap(),
        plan.device_of("t1")?.unwrap()
    ))
}

#[track_caller]
fn expect(file: impl AsRef<[u8]>, variables: &[(&str, &str)], expected: &str) {
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("inner");
    std::fs::create_dir(&inner).and(std::fs::write(folder.path().join("guanaco.toml"), file)).unwrap();
    let ran = again("settings::the_code_comes_first_then_the_environment_then_the_file", |child| {
        child.current_dir(&inner).env_remove("GUANACO_DEVICE").envs(variables.iter().copied())
    });
    let said = String::from_utf8_lossy(&ran.stdout);
    assert!(said.contains(expected), "{said}");
}

#[test]
fn the_code_comes_first_then_the_environment_then_the_file() {
    if is_child() {
        return println!("<{}>", placement().unwrap_or_else(|error| error.to_string()));
    }
    let usual = gpu().map_or("threaded".into(), |gpu| gpu.to_string());
    expect("", &[], &format!("<{usual} {usual} {usual}>"));
    expect("device = 'serial'", &[], "<serial serial serial>");
    expect("device = 'serial'", &[("GUANACO_DEVICE", "checked")], "<checked checked checked>");
    expect(
        "device = 'serial'",
        &[("GUANACO_DEVICE", "checked"), ("CODE", "default")],
        "<threaded:0/7 threaded:0/7 threaded:0/7>",
    );

    let file = "\u{feff}device = 'serial'\r\n[s0]\r\ndevice = 'checked'\r\n[s0.t0]\r\ndevice = 'threaded'\r\n[other.t9]\r\ndevice = 'cuda:9'";
    let both = ("GUANACO_DEVICES", "s0 = threaded:0/2, s0.t0.device=threaded:1/2");
    expect(file, &[], "<serial threaded checked>");
    expect(file, &[both], "<serial threaded:1/2 threaded:0/2>");
    expect(file, &[both, ("CODE", "graph task")], "<serial threaded:0/4 threaded:0/5>");
    // A task's own device, wherever it is set, comes before its graph's.
    expect(file, &[("CODE", "graph")], "<serial threaded threaded:0/5>");
    expect("memory_limit = '1 MB'\ns0.memory_limit = 399", &[], "its limit is 399");
    expect("memory_limit = '1 MB'", &[("GUANACO_MEMORY_LIMIT", "0.3kb")], "its limit is 300");
}

#[test]
fn what_is_unknown_is_an_error_that_lists_what_is_known() {
    expect("devise = 'serial'", &[], "\"devise\" is no setting; they are `device`, `memory_limit`");
    expect("s0.t0.trace = true", &[], "\"s0.t0.trace\" is no setting");
    expect("s0.t7.device = 'serial'", &[], "has no task `t7` that runs on a device; it has `t0`, `t1`");
    expect("s0.device = 'gpu'", &[], "at `s0.device`: `gpu` is not a device name; use serial, threaded");
    for slip in [
        "S0.device = 'serial'",
        "t0.device = 'serial'",
        "[default]\ndevice = 'serial'",
        "[graph.s0]\ndevice = 'serial'",
    ] {
        expect(slip, &[], "the graph is `s0`, not");
    }
    expect("device = serial", &[], "guanaco.toml: TOML parse error");
    expect("trace = 'perhaps'", &[], "neither `true` nor `false`");
    expect(b"\xff\xfed\0", &[], "TOML is saved as UTF-8");
    expect("", &[("GUANACO_DEVICES", "s0.t7=serial")], "GUANACO_DEVICES: graph `s0` has no task `t7`");
    expect("", &[("GUANACO_DEVICES", "serial")], "is not as in `s0=cuda");
    expect(
        "",
        &[("GUANACO_DEVISE", "serial")],
        "GUANACO_DEVISE: there is no such setting; they are `GUANACO_DEVICE`",
    );
    expect("", &[("GUANACO_DEVICE", "threaded:2/2")], "parts, numbered from 0");
}
