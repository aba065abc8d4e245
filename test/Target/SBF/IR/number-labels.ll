; RUN: sbf-llc -stop-after=sbf-number-labels %s | FileCheck %s

; CHECK: @table = constant [2 x ptr] [ptr inttoptr (i64 1 to ptr), ptr inttoptr (i64 2 to ptr)]
@table = constant [2 x ptr] [ptr blockaddress(@jump, %target), ptr blockaddress(@stay, %mark)]

; CHECK: switch i64 %{{.*}} [
; CHECK-NEXT: i64 1, label %target
; CHECK-NEXT: ]
define void @jump(ptr %address) {
  indirectbr ptr %address, [label %target, label %target]
target:
  ret void
}

; CHECK: ret ptr inttoptr (i64 2 to ptr)
define ptr @stay() {
  br label %mark
mark:
  ret ptr blockaddress(@stay, %mark)
}
