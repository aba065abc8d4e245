// WebAssembly, with bulk memory.

legalize.target @wasm32 {
  legalize.include @native
  legalize.legal ["llvm.intr.trunc", "llvm.intr.floor", "llvm.intr.ceil", "llvm.intr.roundeven",
                  "llvm.intr.minimum", "llvm.intr.maximum"]
}
