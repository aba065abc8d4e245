// A program with every kind of account test and of variable-size op.

!key = !kernel.ref<!kernel.pubkey>
!name = !kernel.vector<string, 8, ui8>
!list = !kernel.vector<list, 4, ui16>
!flag = !kernel.vector<option, 1, i1>
!state = !kernel.struct<"State", name: !name, list: !list, flag: !flag, last: ui8>

kernel.program "sample" at "PPPPPPPPPPPPPPPPPPPPPPPPPPPPPPPP" attributes {
    checks_id, errors = [#kernel.error<"Unlucky", 6000, "not today.">],
    replaced_errors = {AccountNotEnoughKeys = #kernel.error<"TooFew", 47244640256, "">},
    idl = {version = "1.2.3", docs = ["A sample."]}} {
  kernel.account_type "ST" : !state
  kernel.event "\E0" : !kernel.struct<"Moved", amount: ui64>
  kernel.instruction "keys" "\00" calls @keys attributes {takes_remaining} {
    kernel.account "payer" {signer, writable}
    kernel.account "anyone"
    kernel.account "target" {writable, distinct_from = array<i32: 0>, idl = {relations = ["payer"]}}
    kernel.account "maybe" {optional, signer, distinct_from = array<i32: 2>}
  }
  kernel.instruction "splice" "\01" calls @splice {
    kernel.account "state" {writable, owners = ["PPPPPPPPPPPPPPPPPPPPPPPPPPPPPPPP"],
                            discriminator = "ST", size = 29 : i32}
    kernel.account "system" {program, distinct_from = array<i32: 0>, addresses = [
        "\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00"]}
  }
  kernel.instruction "rename" "\02long" calls @rename {
    kernel.account "state" {writable, discriminator = "ST", size = 29 : i32, may_be_longer}
  }
  kernel.instruction "echo" "\03" calls @echo attributes {takes_data} {}
  kernel.instruction "other" "" calls @other attributes {fallback, takes_data} {}
}

// Returns the first byte of each account's key, or 0 for an absent one.
kernel.func @keys(%payer: !llvm.ptr, %anyone: !llvm.ptr, %target: !llvm.ptr, %present: i1,
                  %maybe: !llvm.ptr, %table: !llvm.ptr, %more: ui64) -> !kernel.bytes {
  %c0 = kernel.constant 0
  %c1 = kernel.constant 1
  %c4 = kernel.constant 4
  %c8 = kernel.constant 8
  %0 = kernel.call @initial(%payer) : (!llvm.ptr) -> !kernel.bytes
  %1 = kernel.call @initial(%anyone) : (!llvm.ptr) -> !kernel.bytes
  %2 = kernel.call @initial(%target) : (!llvm.ptr) -> !kernel.bytes
  %3 = kernel.call @initial(%maybe) : (!llvm.ptr) -> !kernel.bytes
  %none = kernel.bytes.constant "\00"
  %4 = arith.select %present, %3, %none : !kernel.bytes
  %named = kernel.bytes.concat %0, %1, %2, %4
  %count = kernel.exact %more : ui64
  cf.br ^loop(%c0, %named : !kernel.int, !kernel.bytes)
^loop(%i: !kernel.int, %all: !kernel.bytes):
  %continues = kernel.cmp lt %i, %count
  cf.cond_br %continues, ^body, ^done
^body:
  %position = kernel.add %i, %c4
  %offset = kernel.mul %position, %c8
  %slot = kernel.offset %table, %offset
  %record = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %initial = kernel.call @initial(%record) : (!llvm.ptr) -> !kernel.bytes
  %longer = kernel.bytes.concat %all, %initial
  %next = kernel.add %i, %c1
  cf.br ^loop(%next, %longer : !kernel.int, !kernel.bytes)
^done:
  kernel.return %all : !kernel.bytes
}

kernel.func @initial(%record: !llvm.ptr) -> !kernel.bytes {
  %c1 = kernel.constant 1
  %c8 = kernel.constant 8
  %key = kernel.offset %record, %c8
  %byte = kernel.bytes.at %key, %c1
  kernel.return %byte : !kernel.bytes
}

// list[start:start + removed] = [0] * added, and then the list's last element.
kernel.func @splice(%record: !llvm.ptr, %system: !llvm.ptr, %start: si8, %removed: si8,
                    %added: si8) -> ui16 attributes {
    parameter_names = ["state", "system", "start", "removed", "added"]} {
  %c1 = kernel.constant 1
  %c90 = kernel.constant 90
  %data = kernel.offset %record, %c90
  %state = kernel.ref_at %data : !kernel.ref<!state>
  %list = kernel.field %state[1] : !kernel.ref<!state>
  %0 = kernel.exact %start : si8
  %1 = kernel.exact %removed : si8
  %2 = kernel.exact %added : si8
  kernel.splice %list in %state, %0, %1, %2 : !kernel.ref<!list> in !kernel.ref<!state>
  %length = kernel.length %list : !kernel.ref<!list>
  %index = kernel.sub %length, %c1
  %element = kernel.element %list[%index] : !kernel.ref<!list>
  %last = kernel.load %element : !kernel.ref<ui16>
  kernel.return %last : ui16
}

kernel.func @rename(%record: !llvm.ptr, %name: !kernel.ref<!name>) -> !kernel.ref<!state> {
  %c27 = kernel.constant 27
  %c90 = kernel.constant 90
  %data = kernel.offset %record, %c90
  %bytes = kernel.bytes.at %data, %c27
  %size = kernel.validate %bytes as !state, <"Unlucky", 6000, "not today.">
  %state = kernel.ref_at %data : !kernel.ref<!state>
  %old = kernel.field %state[0] : !kernel.ref<!state>
  %text = kernel.contents %old : !kernel.ref<!name>
  kernel.log %text
  kernel.assign %old in %state, %name : !kernel.ref<!name> in !kernel.ref<!state>
  kernel.return %state : !kernel.ref<!state>
}

kernel.func @echo(%given: !kernel.ref<!state>, %rest: !kernel.bytes)
    -> (!kernel.ref<!state>, !kernel.ref<!state>, !kernel.ref<!list>, !kernel.bytes) attributes {
    signature = (!state, !kernel.bytes) -> tuple<!state, !state, !list, !kernel.bytes>} {
  %copy = kernel.alloc : !kernel.ref<!state>
  kernel.copy %copy, %given : !kernel.ref<!state>
  %empty = kernel.alloc : !kernel.ref<!state>
  kernel.clear %empty : !kernel.ref<!state>
  %table = kernel.table([7, 8]) : !kernel.ref<!list>
  kernel.return %copy, %empty, %table, %rest
      : !kernel.ref<!state>, !kernel.ref<!state>, !kernel.ref<!list>, !kernel.bytes
}

kernel.func @other(%data: !kernel.bytes) -> !kernel.bytes {
  kernel.return %data : !kernel.bytes
}
