#include "compiler/extract/Clone.h"

#include "compiler/extract/Reach.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Leaves behind all that is about the host: its processor, stack protection, sanitizers and the like.
AttributeList portableAttributes(const Function& Source) {
  AttrBuilder Kept(Source.getContext());
  for (const auto Kind :
       {Attribute::AlwaysInline, Attribute::Cold, Attribute::InlineHint, Attribute::Memory,
        Attribute::MustProgress, Attribute::NoInline, Attribute::NoReturn, Attribute::WillReturn})
    if (Source.hasFnAttribute(Kind)) Kept.addAttribute(Source.getFnAttribute(Kind));
  // At -O0 clang forbids inlining everywhere, and the GPU's copy is optimised all the same.
  if (Source.hasOptNone()) Kept.removeAttribute(Attribute::NoInline);
  Kept.addAttribute(Attribute::NoUnwind);
  // Any function may reach a barrier. The optimiser takes this off those that do not.
  if (!Source.doesNotAccessMemory()) Kept.addAttribute(Attribute::Convergent);
  return Source.getAttributes()
      .removeFnAttributes(Source.getContext())
      .addFnAttributes(Source.getContext(), Kept);
}

class Cloner final : ValueMaterializer {
public:
  Cloner(Module& Device, Provenance& Origins, function_ref<void(Function&)> Prepare)
      : Device(Device), Origins(Origins), Prepare(Prepare) {}

  void run(ArrayRef<Function*> Roots) {
    GlobalSet Reached;
    for (Function* Root : Roots) {
      Origins.noteUse(*Root, nullptr);
      Reached.insert(cast<GlobalValue>(map(*Root)));
    }
    const size_t RootCount = Reached.size();
    for (size_t Next = 0; Next != Reached.size(); ++Next) {
      GlobalValue& Clone = *Reached[Next];
      GlobalValue* Source = Sources.lookup(&Clone);
      if (!Source || !define(Clone, *Source)) continue;
      if (Next >= RootCount) Clone.setLinkage(GlobalValue::InternalLinkage);
      for (GlobalValue* Used : referencesOf(Clone)) {
        if (const GlobalValue* UsedSource = Sources.lookup(Used)) Origins.noteUse(*UsedSource, Source);
        Reached.insert(Used);
      }
    }
  }

private:
  Constant* map(Constant& C) { return MapValue(&C, Mapping, RF_NoModuleLevelChanges, nullptr, this); }

  /// Declares a global of the host's the first time that it is named.
  Value* materialize(Value* V) override {
    auto* Source = dyn_cast<GlobalValue>(V);
    if (!Source) return nullptr;
    if (auto* Alias = dyn_cast<GlobalAlias>(Source)) return map(*Alias->getAliasee());
    if (!Source->hasName()) Source->setName("lanewise.unnamed");
    // Preparing an earlier function may have declared it.
    if (GlobalValue* Declared = Device.getNamedValue(Source->getName())) return Declared;

    GlobalValue* Clone = nullptr;
    if (auto* Type = dyn_cast<FunctionType>(Source->getValueType())) {
      Function* F = Function::Create(Type, GlobalValue::ExternalLinkage, Source->getName(), Device);
      if (const auto* Original = dyn_cast<Function>(Source); Original && !F->isIntrinsic())
        F->setAttributes(portableAttributes(*Original));
      Clone = F;
    } else {
      const auto* Original = cast<GlobalVariable>(Source);
      auto* Variable = new GlobalVariable(Device, Original->getValueType(), Original->isConstant(),
                                          GlobalValue::ExternalLinkage, nullptr, Original->getName());
      Variable->setAlignment(Original->getAlign());
      Clone = Variable;
    }
    Clone->setUnnamedAddr(Source->getUnnamedAddr());
    Sources[Clone] = Source;
    return Clone;
  }

  bool define(GlobalValue& Clone, GlobalValue& Source) {
    if (auto* Variable = dyn_cast<GlobalVariable>(&Source))
      return defineConstant(cast<GlobalVariable>(Clone), *Variable);
    auto* F = dyn_cast<Function>(&Source);
    if (!F || F->isDeclaration()) return false;
    defineFunction(cast<Function>(Clone), *F);
    return true;
  }

  bool defineConstant(GlobalVariable& Clone, GlobalVariable& Source) {
    if (!Source.isConstant()) return false;
    // Every virtual table points at type information, which leads on into the host's C++ library.
    if (Source.getName().starts_with("_ZTI"))
      Clone.setInitializer(Constant::getNullValue(Clone.getValueType()));
    else if (Source.hasInitializer())
      Clone.setInitializer(map(*Source.getInitializer()));
    return Clone.hasInitializer();
  }

  void defineFunction(Function& Clone, Function& Source) {
    if (any_of(Source, [](const BasicBlock& Block) { return Block.hasAddressTaken(); })) {
      IRBuilder<> B(BasicBlock::Create(Clone.getContext(), "", &Clone));
      Origins.object(*B.CreateUnreachable(), "take the address of a label");
      return;
    }
    for (auto [From, To] : zip(Source.args(), Clone.args())) Mapping[&From] = &To;
    for (const BasicBlock& Block : Source) Mapping[&Block] = CloneBasicBlock(&Block, Mapping, "", &Clone);
    for (Instruction& I : instructions(Clone)) {
      I.dropDbgRecords();
      RemapInstruction(&I, Mapping, RF_NoModuleLevelChanges, nullptr, this);
      if (auto* Call = dyn_cast<CallBase>(&I)) {
        Call->setCallingConv(CallingConv::C);
        Call->removeFnAttr(Attribute::StrictFP);
        if (Call->isIndirectCall()) Call->setConvergent();
      }
    }
    // Source locations last until here, for the sake of diagnostics.
    Prepare(Clone);
    stripDebugInfo(Clone);
  }

  Module& Device;
  Provenance& Origins;
  function_ref<void(Function&)> Prepare;
  ValueToValueMapTy Mapping;
  DenseMap<const GlobalValue*, GlobalValue*> Sources;
};

} // namespace

void cloneReachable(ArrayRef<Function*> Roots, Module& Device, Provenance& Origins,
                    function_ref<void(Function&)> Prepare) {
  Cloner(Device, Origins, Prepare).run(Roots);
}

} // namespace lanewise
