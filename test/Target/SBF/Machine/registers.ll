; Scheduling, folding of addresses, and what callers know of callees.
; RUN: sbf-llc %s | FileCheck %s

declare void @use(ptr)

; CHECK-LABEL: last_reader_overwrites:
; CHECK-NOT: mov64
; CHECK: stxdw [r2+0], r1
; CHECK-NEXT: add64 r1, 1
; CHECK-NEXT: stxdw [r2+8], r1
define void @last_reader_overwrites(i64 %x, ptr %out) {
  %next = add i64 %x, 1
  %second = getelementptr i8, ptr %out, i64 8
  store i64 %next, ptr %second
  store i64 %x, ptr %out
  ret void
}

; CHECK-LABEL: sum_stays_in_place:
; CHECK: [[LOOP:.LBB.*]]:
; CHECK-NOT: mov64
; CHECK: [[LOOP]]
define i64 @sum_stays_in_place(ptr %list) {
start:
  br label %loop
loop:
  %node = phi ptr [%list, %start], [%next, %loop]
  %total = phi i64 [0, %start], [%mixed, %loop]
  %field = getelementptr i8, ptr %node, i64 8
  %value = load i64, ptr %field
  %sum = add i64 %value, %total
  %mixed = mul i64 %sum, 31
  %next = load ptr, ptr %node
  %again = icmp ne ptr %next, null
  br i1 %again, label %loop, label %done
done:
  ret i64 %mixed
}

; CHECK-LABEL: element_of_a_local:
; CHECK: call use
; CHECK-NEXT: add64 [[INDEX:r[6-9]]], r10
; CHECK-NEXT: ldxb r0, {{\[}}[[INDEX]]-64]
define i8 @element_of_a_local(i64 %index) {
  %array = alloca [64 x i8]
  call void @use(ptr %array)
  %element = getelementptr i8, ptr %array, i64 %index
  %byte = load i8, ptr %element
  ret i8 %byte
}

define internal void @modest() {
  ret void
}

; CHECK-LABEL: argument_survives_a_call:
; CHECK-NOT: mov64
; CHECK: call modest
; CHECK-NEXT: ldxdw r0, [r1+0]
define i64 @argument_survives_a_call(ptr %p) {
  call void @modest()
  %word = load i64, ptr %p
  ret i64 %word
}

; CHECK-LABEL: constant_leaves_an_index:
; CHECK-NOT: add64 {{.*}}, 3
; CHECK: ldxw r0, [{{r[0-9]}}+12]
define i32 @constant_leaves_an_index(ptr %array, i64 %index) {
  %later = add i64 %index, 3
  %element = getelementptr i32, ptr %array, i64 %later
  %value = load i32, ptr %element
  ret i32 %value
}

; CHECK-LABEL: error_codes_stay_off_the_straight_path:
; CHECK-NOT: 4100
; CHECK: jeq r1, 1, [[ERROR:.*]]
; CHECK-NEXT: jeq r2, 2, [[ERROR]]
; CHECK-NEXT: jeq r3, 3, [[ERROR]]
; CHECK: [[ERROR]]:
; CHECK-NEXT: mov64 r{{[0-9]}}, 4100
define void @error_codes_stay_off_the_straight_path(i64 %a, i64 %b, i64 %c, ptr %out) {
first:
  %bad_a = icmp eq i64 %a, 1
  br i1 %bad_a, label %done, label %second
second:
  %bad_b = icmp eq i64 %b, 2
  br i1 %bad_b, label %done, label %third
third:
  %bad_c = icmp eq i64 %c, 3
  br i1 %bad_c, label %done, label %work
work:
  %result = load i64, ptr %out
  br label %done
done:
  %code = phi i64 [4100, %first], [4100, %second], [4100, %third], [%result, %work]
  %scaled = mul i64 %code, %a
  store i64 %scaled, ptr %out
  ret void
}
