; One of each op that a program may hold. Every target must have a way to make
; each legal. They also supply what a `legalize.any` leaves open: attributes,
; constant operands and, where it lists no operands, the whole op.
;
; i256 and i16 stand for any integer type, fp128 and half for any float type,
; a vector for any vector, and %any for any type at all.

%any = type { i256 }

; These exist on vectors too.
define void @elementwise(i256 %a, i256 %b, i256 %c, i16 %n, fp128 %x, fp128 %y, fp128 %z,
                         half %h, i1 %flag, i32 %power) {
  add i256 %a, %b
  sub i256 %a, %b
  mul i256 %a, %b
  udiv i256 %a, %b
  urem i256 %a, %b
  sdiv i256 %a, %b
  srem i256 %a, %b
  and i256 %a, %b
  or i256 %a, %b
  xor i256 %a, %b
  shl i256 %a, %b
  lshr i256 %a, %b
  ashr i256 %a, %b
  icmp eq i256 %a, %b
  icmp ne i256 %a, %b
  icmp slt i256 %a, %b
  icmp sle i256 %a, %b
  icmp sgt i256 %a, %b
  icmp sge i256 %a, %b
  icmp ult i256 %a, %b
  icmp ule i256 %a, %b
  icmp ugt i256 %a, %b
  icmp uge i256 %a, %b
  select i1 %flag, i256 %a, i256 %b
  trunc i256 %a to i16
  zext i16 %n to i256
  sext i16 %n to i256
  call i256 @llvm.ctpop(i256 %a)
  call i256 @llvm.bswap(i256 %a)
  call i256 @llvm.bitreverse(i256 %a)
  call i256 @llvm.ctlz(i256 %a, i1 false)
  call i256 @llvm.ctlz(i256 %a, i1 true)
  call i256 @llvm.cttz(i256 %a, i1 false)
  call i256 @llvm.cttz(i256 %a, i1 true)
  call i256 @llvm.abs(i256 %a, i1 false)
  call i256 @llvm.abs(i256 %a, i1 true)
  call i256 @llvm.smin(i256 %a, i256 %b)
  call i256 @llvm.smax(i256 %a, i256 %b)
  call i256 @llvm.umin(i256 %a, i256 %b)
  call i256 @llvm.umax(i256 %a, i256 %b)
  call i256 @llvm.sadd.sat(i256 %a, i256 %b)
  call i256 @llvm.uadd.sat(i256 %a, i256 %b)
  call i256 @llvm.ssub.sat(i256 %a, i256 %b)
  call i256 @llvm.usub.sat(i256 %a, i256 %b)
  call i256 @llvm.sshl.sat(i256 %a, i256 %b)
  call i256 @llvm.ushl.sat(i256 %a, i256 %b)
  call i16 @llvm.scmp(i256 %a, i256 %b)
  call i16 @llvm.ucmp(i256 %a, i256 %b)
  call i256 @llvm.fshl(i256 %a, i256 %b, i256 %c)
  call i256 @llvm.fshr(i256 %a, i256 %b, i256 %c)
  call { i256, i1 } @llvm.sadd.with.overflow(i256 %a, i256 %b)
  call { i256, i1 } @llvm.uadd.with.overflow(i256 %a, i256 %b)
  call { i256, i1 } @llvm.ssub.with.overflow(i256 %a, i256 %b)
  call { i256, i1 } @llvm.usub.with.overflow(i256 %a, i256 %b)
  call { i256, i1 } @llvm.smul.with.overflow(i256 %a, i256 %b)
  call { i256, i1 } @llvm.umul.with.overflow(i256 %a, i256 %b)

  fneg fp128 %x
  fadd fp128 %x, %y
  fsub fp128 %x, %y
  fmul fp128 %x, %y
  fdiv fp128 %x, %y
  frem fp128 %x, %y
  fcmp false fp128 %x, %y
  fcmp oeq fp128 %x, %y
  fcmp ogt fp128 %x, %y
  fcmp oge fp128 %x, %y
  fcmp olt fp128 %x, %y
  fcmp ole fp128 %x, %y
  fcmp one fp128 %x, %y
  fcmp ord fp128 %x, %y
  fcmp ueq fp128 %x, %y
  fcmp ugt fp128 %x, %y
  fcmp uge fp128 %x, %y
  fcmp ult fp128 %x, %y
  fcmp ule fp128 %x, %y
  fcmp une fp128 %x, %y
  fcmp uno fp128 %x, %y
  fcmp true fp128 %x, %y
  fptrunc fp128 %x to half
  fpext half %h to fp128
  fptosi fp128 %x to i256
  fptoui fp128 %x to i256
  sitofp i256 %a to fp128
  uitofp i256 %a to fp128
  call i256 @llvm.fptosi.sat(fp128 %x)
  call i256 @llvm.fptoui.sat(fp128 %x)
  call fp128 @llvm.fabs(fp128 %x)
  call fp128 @llvm.sqrt(fp128 %x)
  call fp128 @llvm.floor(fp128 %x)
  call fp128 @llvm.ceil(fp128 %x)
  call fp128 @llvm.trunc(fp128 %x)
  call fp128 @llvm.round(fp128 %x)
  call fp128 @llvm.roundeven(fp128 %x)
  call fp128 @llvm.rint(fp128 %x)
  call fp128 @llvm.nearbyint(fp128 %x)
  call fp128 @llvm.copysign(fp128 %x, fp128 %y)
  call fp128 @llvm.minnum(fp128 %x, fp128 %y)
  call fp128 @llvm.maxnum(fp128 %x, fp128 %y)
  call fp128 @llvm.minimum(fp128 %x, fp128 %y)
  call fp128 @llvm.maximum(fp128 %x, fp128 %y)
  call fp128 @llvm.minimumnum(fp128 %x, fp128 %y)
  call fp128 @llvm.maximumnum(fp128 %x, fp128 %y)
  call fp128 @llvm.powi(fp128 %x, i32 %power)
  call fp128 @llvm.fma(fp128 %x, fp128 %y, fp128 %z)
  call fp128 @llvm.fmuladd(fp128 %x, fp128 %y, fp128 %z)
  call i1 @llvm.is.fpclass(fp128 %x, i32 341)
  call i1 @llvm.is.fpclass(fp128 %x, i32 818)
  call i1 @llvm.is.fpclass(fp128 %x, i32 60)
  call i1 @llvm.is.fpclass(fp128 %x, i32 705)
  ret void
}

; Tried only for rules that ask about attributes.
define void @flagged(i256 %a, i256 %b, i16 %n) {
  add nsw i256 %a, %b
  add nuw i256 %a, %b
  sub nsw i256 %a, %b
  sub nuw i256 %a, %b
  mul nsw i256 %a, %b
  mul nuw i256 %a, %b
  shl nsw i256 %a, %b
  shl nuw i256 %a, %b
  udiv exact i256 %a, %b
  sdiv exact i256 %a, %b
  lshr exact i256 %a, %b
  ashr exact i256 %a, %b
  or disjoint i256 %a, %b
  zext nneg i16 %n to i256
  trunc nsw i256 %a to i16
  trunc nuw i256 %a to i16
  ret void
}

define void @others(%any %s, %any %t, i256 %a, i256 %b, i16 %n, fp128 %x, half %h,
                    ptr %p, ptr %q, i1 %flag, i8 %byte, i32 %power, i64 %size,
                    <5 x i256> %v, <5 x fp128> %w, <5 x i1> %mask) {
  select i1 %flag, %any %s, %any %t
  freeze %any %s
  load %any, ptr %p
  store %any %s, ptr %p
  ptrtoint ptr %p to i256
  inttoptr i256 %a to ptr
  call ptr @llvm.ptrmask(ptr %p, i64 %size)

  call void @llvm.memcpy(ptr %p, ptr %q, i64 %size, i1 false)
  call void @llvm.memmove(ptr %p, ptr %q, i64 %size, i1 false)
  call void @llvm.memset(ptr %p, i8 %byte, i64 %size, i1 false)
  call void @llvm.memcpy.inline(ptr %p, ptr %q, i64 23, i1 false)
  call void @llvm.memset.inline(ptr %p, i8 %byte, i64 23, i1 false)
  call void @llvm.memcpy.inline(ptr %p, ptr %q, i64 120, i1 false)
  call void @llvm.memset.inline(ptr %p, i8 %byte, i64 120, i1 false)

  load atomic i64, ptr %p seq_cst, align 8
  store atomic i64 %size, ptr %p seq_cst, align 8
  fence seq_cst
  cmpxchg ptr %p, i256 %a, i256 %b seq_cst seq_cst, align 8
  atomicrmw xchg ptr %p, i16 %n seq_cst, align 8
  atomicrmw add ptr %p, i16 %n seq_cst, align 8
  atomicrmw sub ptr %p, i16 %n seq_cst, align 8
  atomicrmw and ptr %p, i16 %n seq_cst, align 8
  atomicrmw nand ptr %p, i16 %n seq_cst, align 8
  atomicrmw or ptr %p, i16 %n seq_cst, align 8
  atomicrmw xor ptr %p, i16 %n seq_cst, align 8
  atomicrmw max ptr %p, i16 %n seq_cst, align 8
  atomicrmw min ptr %p, i16 %n seq_cst, align 8
  atomicrmw umax ptr %p, i16 %n seq_cst, align 8
  atomicrmw umin ptr %p, i16 %n seq_cst, align 8
  atomicrmw uinc_wrap ptr %p, i16 %n seq_cst, align 8
  atomicrmw udec_wrap ptr %p, i16 %n seq_cst, align 8
  atomicrmw usub_cond ptr %p, i16 %n seq_cst, align 8
  atomicrmw usub_sat ptr %p, i16 %n seq_cst, align 8
  atomicrmw fadd ptr %p, half %h seq_cst, align 8
  atomicrmw fsub ptr %p, half %h seq_cst, align 8
  atomicrmw fmax ptr %p, half %h seq_cst, align 8
  atomicrmw fmin ptr %p, half %h seq_cst, align 8

  extractelement <5 x i256> %v, i64 %size
  insertelement <5 x i256> %v, i256 %a, i64 %size
  call <5 x fp128> @llvm.masked.load(ptr align 1 %p, <5 x i1> %mask, <5 x fp128> %w)
  call void @llvm.masked.store(<5 x fp128> %w, ptr align 1 %p, <5 x i1> %mask)
  call i256 @llvm.vector.reduce.add(<5 x i256> %v)
  call i256 @llvm.vector.reduce.mul(<5 x i256> %v)
  call i256 @llvm.vector.reduce.and(<5 x i256> %v)
  call i256 @llvm.vector.reduce.or(<5 x i256> %v)
  call i256 @llvm.vector.reduce.xor(<5 x i256> %v)
  call i256 @llvm.vector.reduce.smin(<5 x i256> %v)
  call i256 @llvm.vector.reduce.smax(<5 x i256> %v)
  call i256 @llvm.vector.reduce.umin(<5 x i256> %v)
  call i256 @llvm.vector.reduce.umax(<5 x i256> %v)
  call fp128 @llvm.vector.reduce.fadd(fp128 %x, <5 x fp128> %w)
  call fp128 @llvm.vector.reduce.fmul(fp128 %x, <5 x fp128> %w)
  call fp128 @llvm.vector.reduce.fmin(<5 x fp128> %w)
  call fp128 @llvm.vector.reduce.fmax(<5 x fp128> %w)
  call fp128 @llvm.vector.reduce.fminimum(<5 x fp128> %w)
  call fp128 @llvm.vector.reduce.fmaximum(<5 x fp128> %w)

  call fp128 @llvm.ldexp(fp128 %x, i32 %power)
  call { fp128, i32 } @llvm.frexp(fp128 %x)
  call { fp128, fp128 } @llvm.modf(fp128 %x)
  call i64 @llvm.lround(fp128 %x)
  call i64 @llvm.llround(fp128 %x)
  call i64 @llvm.lrint(fp128 %x)
  call i64 @llvm.llrint(fp128 %x)

  call void @llvm.assume(i1 %flag)
  call i256 @llvm.expect(i256 %a, i256 %b)
  call i256 @llvm.expect.with.probability(i256 %a, i256 %b, double 0.5)
  call i1 @llvm.is.constant(i256 %a)
  call i64 @llvm.objectsize(ptr %p, i1 false, i1 true, i1 false)
  call i64 @llvm.objectsize(ptr %p, i1 true, i1 true, i1 false)
  call void @llvm.prefetch(ptr %p, i32 0, i32 3, i32 1)
  call ptr @llvm.frameaddress(i32 0)
  call void @llvm.donothing()
  call void @llvm.sideeffect()
  call void @llvm.debugtrap()
  call void @llvm.ubsantrap(i8 1)
  ret void
}
