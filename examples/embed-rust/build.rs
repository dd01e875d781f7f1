//! Binds the agent's public header, and links the library that `scons` has built.

use std::env;
use std::path::PathBuf;

fn main() {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..");
    let build = env::var_os("FUELDBG_BUILD").map_or(root.join("build"), PathBuf::from);
    let library = build.join("lib/libfueldbg-agent.a");
    assert!(library.exists(), "{} is missing: run scons first", library.display());

    bindgen::builder()
        .header(root.join("include/fueldbg/agent.h").to_string_lossy())
        .clang_arg(format!("-I{}", root.join("include").display()))
        .allowlist_item("(fueldbg|FUELDBG)_.*")
        .prepend_enum_name(false)
        .derive_default(true)
        .parse_callbacks(Box::new(bindgen::CargoCallbacks::new()))
        .generate()
        .expect("cannot read the agent's header")
        .write_to_file(PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("agent.rs"))
        .expect("cannot write the bindings");

    println!("cargo:rerun-if-env-changed=FUELDBG_BUILD");
    println!("cargo:rerun-if-changed={}", library.display());
    println!("cargo:rustc-link-search={}", build.join("lib").display());
    println!("cargo:rustc-link-lib=static=fueldbg-agent");
    println!("cargo:rustc-link-lib=protobuf-nanopb");
}
