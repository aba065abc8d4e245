// Unsigned division of wide integers on a processor that multiplies whole words.
// The rules of divide.mlir first bring it to the fewest whole words.

!Lo = i101
!N = i200

legalize.rule_set @host_divide {
  legalize.generic [!N]
  legalize.include @divide
  legalize.helpers [@__sbf_divide_words] from "helpers/divide_words.bc"

  legalize.rule @divide_in_words(%a: !N, %b: !N) priority 1 overrides @divide_product {
    %r = legalize.any ["llvm.udiv", "llvm.urem"](%a, %b) : (!N, !N) -> !N
    legalize.require (not is_vector(!N) and !N > 64 and !N mod 64 == 0)
    legalize.replace {
      %limit = legalize.const (pow2(64)) : !N
      %is_word = llvm.icmp "ult" %b, %limit : !N
      %wants_quotient = legalize.const (named("llvm.udiv")) : i1
      llvm.cond_br %is_word weights([3, 1]), ^word, ^long
    ^word:
      %zero = legalize.const (0) : i64
      %word = llvm.trunc %b : !N to i64
      %quotient, %rest = legalize.use @divide_each_word(%zero, %a, %word)
          : (i64, !N, i64) -> (!N, i64)
      %remainder = llvm.zext %rest : i64 to !N
      %short = llvm.select %wants_quotient, %quotient, %remainder : i1, !N
      legalize.yield %short : !N
    ^long:
      %is_two = legalize.const (!N == 128) : i1
      llvm.cond_br %is_two, ^two, ^more
    ^two:
      %x = llvm.trunc %a : !N to i128
      %y = llvm.trunc %b : !N to i128
      %pair:2 = legalize.use @divide_two_by_two(%x, %y) : (i128, i128) -> (i128, i128)
      %chosen = llvm.select %wants_quotient, %pair#0, %pair#1 : i1, i128
      %same = llvm.zext %chosen : i128 to !N
      legalize.yield %same : !N
    ^more:
      %both:2 = legalize.use @divide_by_words(%a, %b) : (!N, !N) -> (!N, !N)
      %long = llvm.select %wants_quotient, %both#0, %both#1 : i1, !N
      legalize.yield %long : !N
    }
  }

  // Divides `above`, which is less than `word`, followed by the words of `a`.
  legalize.define @divide_each_word(%above: i64, %a: !N, %word: i64) {
    %top = legalize.part %a at (!N - 64) : !N to i64
    %zero = legalize.const (0) : i64
    %is_last = legalize.const (!N == 64) : i1
    llvm.cond_br %is_last, ^last, ^upper
  ^last:
    %only:2 = legalize.use @divide_two_by_one(%above, %top, %word) : (i64, i64, i64) -> (i64, i64)
    %whole = legalize.part %only#0 at (0) : i64 to !N
    legalize.yield %whole, %only#1 : !N, i64
  ^upper:
    // Most quotients are shorter than their type.
    %is_first = llvm.icmp "eq" %above, %zero : i64
    %is_less = llvm.icmp "ult" %top, %word : i64
    %is_zero = llvm.and %is_first, %is_less : i1
    llvm.cond_br %is_zero weights([3, 1]), ^lower(%zero, %top : i64, i64), ^divide
  ^divide:
    %step:2 = legalize.use @divide_two_by_one(%above, %top, %word) : (i64, i64, i64) -> (i64, i64)
    llvm.br ^lower(%step#0, %step#1 : i64, i64)
  ^lower(%high: i64, %left: i64):
    legalize.let !Lo = (int(!N - 64))
    %others = legalize.part %a at (0) : !N to !Lo
    %low, %rest = legalize.use @divide_each_word(%left, %others, %word)
        : (i64, !Lo, i64) -> (!Lo, i64)
    %quotient = legalize.join %low, %high : (!Lo, i64) -> !N
    legalize.yield %quotient, %rest : !N, i64
  }

  // Needs `high < word`.
  legalize.define @divide_two_by_one(%high: i64, %low: i64, %word: i64) {
    %has_instruction = legalize.const (feature("x86_64")) : i1
    llvm.cond_br %has_instruction, ^instruction, ^helper
  ^instruction:
    // It faults on other operands, so nothing may move it past a test.
    %both = llvm.inline_asm has_side_effects "divq $4", "={rax},={rdx},0,1,r,~{flags}"
        %low, %high, %word : (i64, i64, i64) -> !llvm.struct<(i64, i64)>
    %quotient = llvm.extractvalue %both[0] : !llvm.struct<(i64, i64)>
    %rest = llvm.extractvalue %both[1] : !llvm.struct<(i64, i64)>
    legalize.yield %quotient, %rest : i64, i64
  ^helper:
    %joined = legalize.join %low, %high : (i64, i64) -> i128
    %long = legalize.use @__sbf_udiv_128_64(%joined, %word) : (i128, i64) -> i128
    %short = llvm.trunc %long : i128 to i64
    %taken = llvm.mul %short, %word : i64
    %left = llvm.sub %low, %taken : i64
    legalize.yield %short, %left : i64, i64
  }

  // Needs a divisor of more than one word.
  legalize.define @divide_by_words(%a: !N, %b: !N) {
    %size = legalize.const (3 * !N / 8 + 8) : i64
    %count = legalize.const (!N / 64) : i64
    %divisor = llvm.alloca %size x i8 {alignment = 8} : (i64) -> !llvm.ptr
    %words = llvm.getelementptr %divisor[%count] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %rest = llvm.getelementptr %words[%count] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %zero = legalize.const (0) : !N
    llvm.store %a, %rest {alignment = 8} : !N, !llvm.ptr
    llvm.store %b, %divisor {alignment = 8} : !N, !llvm.ptr
    llvm.store %zero, %words {alignment = 8} : !N, !llvm.ptr
    legalize.use @__sbf_divide_words(%rest, %divisor, %words, %count)
        : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64) -> ()
    %quotient = llvm.load %words {alignment = 8} : !llvm.ptr -> !N
    %remainder = llvm.load %rest {alignment = 8} : !llvm.ptr -> !N
    legalize.yield %quotient, %remainder : !N, !N
  }

  // The leading words give a quotient that is right, or one too large.
  legalize.define @divide_two_by_two(%a: i128, %b: i128) {
    %c1 = legalize.const (1) : i64
    %c63 = legalize.const (63) : i64
    %one = legalize.const (1) : i128
    %top = legalize.part %b at (64) : i128 to i64
    %zeros = "llvm.intr.ctlz"(%top) {is_zero_poison = true} : (i64) -> i64
    %bottom = llvm.trunc %b : i128 to i64
    %leading = llvm.intr.fshl(%top, %bottom, %zeros) : (i64, i64, i64) -> i64
    %half = llvm.lshr %a, %one : i128
    %high = legalize.part %half at (64) : i128 to i64
    %low = llvm.trunc %half : i128 to i64
    %step:2 = legalize.use @divide_two_by_one(%high, %low, %leading)
        : (i64, i64, i64) -> (i64, i64)
    %excess = llvm.sub %c63, %zeros : i64
    %estimate = llvm.lshr %step#0, %excess : i64
    %positive = llvm.intr.umax(%estimate, %c1) : (i64, i64) -> i64
    %least = llvm.sub %positive, %c1 : i64
    %under = llvm.zext %least : i64 to i128
    %taken = llvm.mul %under, %b : i128
    %left = llvm.sub %a, %taken : i128
    %is_enough = llvm.icmp "ult" %left, %b : i128
    %over = llvm.add %under, %one : i128
    %less = llvm.sub %left, %b : i128
    %quotient = llvm.select %is_enough, %under, %over : i1, i128
    %remainder = llvm.select %is_enough, %left, %less : i1, i128
    legalize.yield %quotient, %remainder : i128, i128
  }
}
