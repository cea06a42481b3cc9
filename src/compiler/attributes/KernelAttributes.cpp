// Teaches clang SYCL's kernel attributes. Those that change how a kernel runs become annotations, which clang
// instantiates with templates and carries into the IR. The rest are accepted and dropped.
#include "compiler/attributes/Names.h"

#include <clang/AST/Attr.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace lanewise {
namespace {

constexpr auto Standard = AttributeCommonInfo::AS_CXX11;
/// As `OptArgs`, stands for any number of arguments.
constexpr unsigned Variadic = 15;

/// The parser leaves a lone identifier unresolved when the attribute is not one of clang's own.
Expr* argumentOf(Sema& S, const ParsedAttr& Attribute, unsigned Index) {
  if (Attribute.isArgExpr(Index)) return Attribute.getArgAsExpr(Index);
  const IdentifierLoc* Identifier = Attribute.getArgAsIdent(Index);
  CXXScopeSpec NoScope;
  UnqualifiedId Name;
  Name.setIdentifier(Identifier->getIdentifierInfo(), Identifier->getLoc());
  return S.ActOnIdExpression(S.getCurScope(), NoScope, SourceLocation(), Name, false, false).get();
}

template <unsigned Required, unsigned Optional> class KeptAttribute : public ParsedAttrInfo {
public:
  // After a parameter list an attribute belongs to the function's type, where clang rejects every kind but
  // its type attributes. It skips over may_alias there, and elsewhere hands that kind back to us.
  explicit KeptAttribute(ArrayRef<Spelling> Names) : ParsedAttrInfo(AttributeCommonInfo::AT_MayAlias) {
    NumArgs = Required;
    OptArgs = Optional;
    Spellings = Names;
  }

  AttrHandling handleDeclAttribute(Sema& S, Decl* D, const ParsedAttr& Attribute) const override {
    SmallVector<Expr*, 3> Arguments;
    for (unsigned Index = 0; Index != Attribute.getNumArgs(); ++Index) {
      Arguments.push_back(argumentOf(S, Attribute, Index));
      if (!Arguments.back()) return AttributeNotApplied;
    }
    const AttributeCommonInfo Info(Attribute.getRange(), AttributeCommonInfo::AT_Annotate,
                                   {AttributeCommonInfo::AS_GNU, 0, false, false});
    Attr* Annotation =
        S.CreateAnnotationAttr(Info, annotation::forAttribute(Attribute.getAttrName()->getName()), Arguments);
    if (!Annotation) return AttributeNotApplied;
    D->addAttr(Annotation);
    return AttributeApplied;
  }

  /// Receives the attributes that FrontEnd.cpp repeats at the top of a function's body.
  AttrHandling handleStmtAttribute(Sema& S, Stmt*, const ParsedAttr& Attribute, Attr*&) const override {
    FunctionDecl* Function = S.getCurFunctionDecl(/*AllowLambda=*/true);
    return Function ? handleDeclAttribute(S, Function, Attribute) : AttributeNotApplied;
  }
};

struct ExplicitSimd : KeptAttribute<0, 0> {
  static constexpr Spelling Names[] = {{Standard, "intel::sycl_explicit_simd"}};
  ExplicitSimd() : KeptAttribute(Names) {}
};

struct SubGroupSize : KeptAttribute<1, 0> {
  static constexpr Spelling Names[] = {{Standard, "sycl::reqd_sub_group_size"},
                                       {Standard, "intel::reqd_sub_group_size"}};
  SubGroupSize() : KeptAttribute(Names) {}
};

struct GroupSize : KeptAttribute<1, 2> {
  static constexpr Spelling Names[] = {{Standard, "sycl::reqd_work_group_size"},
                                       {Standard, "cl::reqd_work_group_size"}};
  GroupSize() : KeptAttribute(Names) {}
};

struct Hint : ParsedAttrInfo {
  static constexpr Spelling Names[] = {{Standard, "sycl::device_has"},
                                       {Standard, "sycl::vec_type_hint"},
                                       {Standard, "sycl::work_group_size_hint"},
                                       {Standard, "intel::device_indirectly_callable"},
                                       {Standard, "intel::kernel_args_restrict"},
                                       {Standard, "intel::max_work_group_size"},
                                       {Standard, "intel::max_work_groups_per_mp"},
                                       {Standard, "intel::min_work_groups_per_cu"},
                                       {Standard, "intel::named_sub_group_size"},
                                       {Standard, "intel::no_global_work_offset"},
                                       {Standard, "intel::sycl_esimd_vectorize"}};
  Hint() : ParsedAttrInfo(AttributeCommonInfo::IgnoredAttribute) {
    OptArgs = Variadic;
    Spellings = Names;
  }
};

const ParsedAttrInfoRegistry::Add<ExplicitSimd> RegisterExplicitSimd("lanewise-explicit-simd", "");
const ParsedAttrInfoRegistry::Add<SubGroupSize> RegisterSubGroupSize("lanewise-sub-group-size", "");
const ParsedAttrInfoRegistry::Add<GroupSize> RegisterGroupSize("lanewise-group-size", "");
const ParsedAttrInfoRegistry::Add<Hint> RegisterHint("lanewise-hints", "");

} // namespace
} // namespace lanewise
