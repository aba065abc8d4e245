//===- Listing.h - Print an image as assembly -------------------*- C++ -*-===//

#ifndef SBF_LIB_INSPECT_LISTING_H
#define SBF_LIB_INSPECT_LISTING_H

#include "Outline.h"

namespace sbf::inspect {

struct ListingOptions {
  /// Whether code and constants are to keep their addresses.
  bool KeepAddresses = true;
  /// Writes whole lines before the instruction at a slot, and after its labels.
  llvm::function_ref<void(llvm::raw_ostream &, size_t)> Precede;
};

/// The listing ends in the section of the code.
std::string printListing(const Outline &Found, const ListingOptions &Options);

/// Prints a region of data as directives.
void printData(llvm::raw_ostream &OS, const Outline &Found, const Region &Data);

void printLabel(llvm::raw_ostream &OS, const Label &Place);
void printReference(llvm::raw_ostream &OS, const Outline &Found,
                    const Reference &To);

/// Writes bytes as a string literal, which holds nothing that a terminal obeys.
void printString(llvm::raw_ostream &OS, llvm::StringRef Bytes);

/// The readable text with which `Bytes` starts.
llvm::StringRef takeText(llvm::StringRef Bytes);

} // namespace sbf::inspect

#endif // SBF_LIB_INSPECT_LISTING_H
