// The PTX that has a translation, and its C++. `ptx::` is the support header ptx.h.
#pragma once

#include <array>
#include <map>
#include <string>

namespace assay::port {

struct PtxInstruction {
  /// A regular expression for the opcode without its types: `mul.hi` for `mul.hi.u32`.
  const char* opcode;

  /// C++ with these placeholders:
  ///   D, T     the opcode's first and last types: those of the destination and of the sources
  ///   $0       the destination
  ///   $1, $2   a source, converted to T
  ///   @0, @1   an operand as it is, with no conversion
  const char* code;
};

/// The code of an instruction that is dropped, with whatever operands it has.
constexpr const char* ptx_no_operation = "(void)0";

/// The first row that matches is used.
constexpr std::array<PtxInstruction, 66> ptx_instructions{{
    // Arithmetic. Flushing denormals to zero (.ftz) is not reproduced.
    {R"(mov)", "$0 = $1"},
    {R"(add(\.rn)?(\.ftz)?)", "$0 = $1 + $2"},
    {R"(sub(\.rn)?(\.ftz)?)", "$0 = $1 - $2"},
    {R"(mul(\.lo|\.rn)?(\.ftz)?)", "$0 = $1 * $2"},
    {R"(mul\.hi)", "$0 = ptx::high_product<T>(@1, @2)"},
    {R"(mul\.wide)", "$0 = ptx::wide_product<T>(@1, @2)"},
    {R"(mad\.lo)", "$0 = $1 * $2 + $3"},
    {R"(mad\.hi)", "$0 = ptx::high_product<T>(@1, @2) + $3"},
    {R"(mad\.wide)", "$0 = ptx::wide_product<T>(@1, @2) + @3"},
    {R"((fma|mad)\.rn(\.ftz)?)", "$0 = fma($1, $2, $3)"},
    {R"(div(\.rn|\.approx|\.full)?(\.ftz)?)", "$0 = $1 / $2"},
    {R"(rem)", "$0 = $1 % $2"},
    {R"(neg(\.ftz)?)", "$0 = -$1"},
    {R"(abs(\.ftz)?)", "$0 = ptx::magnitude<T>(@1)"},
    {R"(min(\.ftz)?)", "$0 = min($1, $2)"},
    {R"(max(\.ftz)?)", "$0 = max($1, $2)"},
    {R"(sad)", "$0 = ptx::distance<T>(@1, @2) + $3"},

    // Bits and bytes.
    {R"(and)", "$0 = $1 & $2"},
    {R"(or)", "$0 = $1 | $2"},
    {R"(xor)", "$0 = $1 ^ $2"},
    {R"(not)", "$0 = ptx::complement<T>(@1)"},
    {R"(shl)", "$0 = ptx::shift_left<T>(@1, @2)"},
    {R"(shr)", "$0 = ptx::shift_right<T>(@1, @2)"},
    {R"(shf\.l\.wrap)", "$0 = ptx::funnel(@1, @2, 32 - ($3 & 31))"},
    {R"(shf\.r\.wrap)", "$0 = ptx::funnel(@1, @2, $3 & 31)"},
    {R"(shf\.l\.clamp)", "$0 = ptx::funnel(@1, @2, 32 - min($3, 32u))"},
    {R"(shf\.r\.clamp)", "$0 = ptx::funnel(@1, @2, min($3, 32u))"},
    {R"(popc)", "$0 = __popcll($1)"},
    {R"(clz)", "$0 = __clzll($1) - (64 - 8 * (int)sizeof(T))"},
    {R"(brev)", "$0 = __brevll($1) >> (64 - 8 * sizeof(T))"},
    {R"(bfind)", "$0 = ptx::find_highest_bit<T>(@1)"},
    {R"(bfe)", "$0 = ptx::extract_bits<T>(@1, @2, @3)"},
    {R"(bfi)", "$0 = ptx::insert_bits<T>(@1, @2, @3, @4)"},
    {R"(prmt)", "$0 = ptx::permute_bytes(@1, @2, @3)"},
    {R"(lop3)", "$0 = ptx::logic(@1, @2, @3, @4)"},
    {R"(dp4a)", "$0 = ptx::dot_of_bytes<D, T>(@1, @2) + @3"},
    {R"(vabsdiff4\.add)", "$0 = ptx::distance_of_bytes<T>(@1, @2) + @3"},

    // Mathematical functions.
    {R"(rcp\.(rn|approx)(\.ftz)?)", "$0 = 1 / $1"},
    {R"(sqrt\.(rn|approx)(\.ftz)?)", "$0 = sqrt($1)"},
    {R"(rsqrt\.approx(\.ftz)?)", "$0 = 1 / sqrt($1)"},
    {R"(ex2\.approx(\.ftz)?)", "$0 = exp2f(@1)"},
    {R"(lg2\.approx(\.ftz)?)", "$0 = log2f(@1)"},
    {R"(sin\.approx(\.ftz)?)", "$0 = __sinf(@1)"},
    {R"(cos\.approx(\.ftz)?)", "$0 = __cosf(@1)"},
    {R"(tanh\.approx)", "$0 = tanhf(@1)"},

    // Conversions. PTX saturates a float that is out of range, where a C++ cast is undefined.
    {R"(cvt(\.rn)?)", "$0 = (D)$1"},
    {R"(cvt\.rzi)", "$0 = ptx::saturated<D>(trunc($1))"},
    {R"(cvt\.rni)", "$0 = ptx::saturated<D>(rint($1))"},
    {R"(cvt\.rmi)", "$0 = ptx::saturated<D>(floor($1))"},
    {R"(cvt\.rpi)", "$0 = ptx::saturated<D>(ceil($1))"},

    // Predicates. setp.ne is false for a NaN, where != would be true.
    {R"(setp\.eq)", "$0 = $1 == $2"},
    {R"(setp\.ne)", "$0 = $1 < $2 || $1 > $2"},
    {R"(setp\.(lt|lo))", "$0 = $1 < $2"},
    {R"(setp\.(le|ls))", "$0 = $1 <= $2"},
    {R"(setp\.(gt|hi))", "$0 = $1 > $2"},
    {R"(setp\.(ge|hs))", "$0 = $1 >= $2"},
    {R"(selp)", "$0 = @3 ? $1 : $2"},

    // Memory. Loads that must bypass the L1 cache, and all stores, become volatile.
    {R"(ld(\.global)?(\.(nc|ca|cs|lu|L[12]::\w+))*)", "$0 = *(const T*)@1"},
    {R"(ld(\.volatile|\.global|\.cg|\.cv)+)", "$0 = *(const volatile T*)@1"},
    {R"(st(\.volatile|\.global|\.wb|\.cg|\.cs|\.wt)*)", "*(volatile T*)@0 = $1"},
    {R"(atom(\.global)?\.add)", "$0 = atomicAdd((T*)@1, $2)"},
    {R"(red(\.global)?\.add)", "atomicAdd((T*)@0, $1)"},
    {R"(membar\.cta|fence\.(sc|acq_rel)\.cta)", "__threadfence_block()"},
    {R"(membar\.gl|fence\.(sc|acq_rel)\.gpu)", "__threadfence()"},
    {R"(membar\.sys|fence\.(sc|acq_rel)\.sys)", "__threadfence_system()"},

    // Hints, which change no result.
    {R"(prefetch(\.global)?\.L[12]|nanosleep)", ptx_no_operation},
}};

/// From PTX to C++.
using PtxNames = std::map<std::string, std::string, std::less<>>;

/// Statements that are matched whole, with their operands.
inline const PtxNames ptx_statements{{"bar.sync 0", "__syncthreads()"},
                                     {"barrier.sync 0", "__syncthreads()"},
                                     {"trap", "__builtin_trap()"}};

/// Each has an axis, as in %tid.x.
inline const PtxNames ptx_index_registers{
    {"tid", "threadIdx"}, {"ctaid", "blockIdx"}, {"ntid", "blockDim"}, {"nctaid", "gridDim"}};

/// Lanes and warps are the logical ones of warp32.h, since the code that reads them expects 32.
inline const PtxNames ptx_special_registers{
    {"laneid", "warp32::lane()"},
    {"lanemask_eq", "(1u << warp32::lane())"},
    {"lanemask_lt", "((1u << warp32::lane()) - 1)"},
    {"lanemask_le", "((2u << warp32::lane()) - 1)"},
    {"lanemask_gt", "(~1u << warp32::lane())"},
    {"lanemask_ge", "(~0u << warp32::lane())"},
    {"warpid", "(((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32)"},
    {"clock", "(unsigned)clock64()"},
    {"clock64", "clock64()"}};

inline const PtxNames ptx_types{
    {"pred", "bool"},
    {"b8", "unsigned char"},
    {"u8", "unsigned char"},
    {"s8", "signed char"},
    {"b16", "unsigned short"},
    {"u16", "unsigned short"},
    {"s16", "short"},
    {"b32", "unsigned"},
    {"u32", "unsigned"},
    {"s32", "int"},
    {"b64", "unsigned long long"},
    {"u64", "unsigned long long"},
    {"s64", "long long"},
    {"f32", "float"},
    {"f64", "double"},
};

}  // namespace assay::port
