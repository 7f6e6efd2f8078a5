package org.wavebook.isa.processor;

/**
 * Something that a processor has or needs. The names are those of LLVM's subtarget features in
 * AMDGPU.td, or of the predicates in its GCNSubtarget, wherever LLVM has one.
 */
public enum Feature {
  /** The encodings from gfx8 on, which LLVM can disassemble. */
  GCN3_ENCODING,
  /**
   * Made only as a part of APUs, by the table in LLVM's AMDGPU guide. Kept from gfx902 to gfx1153.
   */
  APU,
  /**
   * The instruction sets, each of which includes those before it. Only {@code isa} and the meanings
   * of instructions ask for these, where a rule is one of the instruction set's version.
   */
  GFX9_INSTS,
  GFX10_INSTS,
  GFX11_INSTS,
  GFX12_INSTS,
  /** 1,024 VGPRs for a wave, which the descriptor counts in sixteens. */
  ADDRESSABLE_VGPRS_1024,
  /** It has no wave64. */
  ONLY_WAVE32,
  /** The waves of a work-group can be spread over compute units. */
  TGSPLIT_SUPPORT,
  /** CDNA 2 and later. */
  GFX90A_INSTS,
  /** CDNA 3 and later. */
  GFX940_INSTS,
  /** CDNA 4. */
  GFX950_INSTS,
  /** MFMA instructions and accumulation registers. */
  MAI_INSTS,
  /** MFMAs on floats keep the vector ALU from other work. */
  F32_MFMA_ON_VALU,
  /** The MFMAs whose sources take four registers or more have twice the rate, and doubles half. */
  DOUBLE_RATE_MFMA,
  /** VGPRs and AGPRs come from one file, which the kernel descriptor divides. */
  UNIFIED_VGPR_FILE,
  /** Results of vector instructions are forwarded, and need wait states before some uses. */
  VDEC_CO_EXEC_HAZARD,
  /** A tuple of VGPRs starts at an even one. */
  ALIGNED_VGPRS,
  /** Global instructions beside flat ones. */
  FLAT_GLOBAL_INSTS,
  /** Packed instructions on two floats. */
  PACKED_FP32_OPS,
  /** The long encodings can carry a literal. */
  VOP3_LITERAL,
  /** Dual-issue pairs. */
  VOPD,
  /** An operand can be either half of a VGPR. */
  TRUE16,
  /** A buffer instruction's scalar offset cannot be a constant. */
  RESTRICTED_SOFFSET,
  /** Waves of 32 work-items. */
  WAVEFRONTSIZE32,
  /**
   * A work-group can span the two compute units of a work-group processor, which pool their LDS and
   * each have an L0 cache.
   */
  WGP_MODE,
  /** In a wave of 64, {@code ds_bpermute_b32} reaches across the two halves. */
  WAVE_WIDE_BPERMUTE,
  /** v0 starts with all three work-item ids, ten bits each. */
  PACKED_TID,
  /** The hardware sets up scratch memory, so no SGPR passes its offset. */
  ARCHITECTED_FLAT_SCRATCH,
  /** The work-group ids come in ttmp7 and ttmp9. */
  ARCHITECTED_SGPRS,
  /** A wave32 kernel must enable at least 16 user and system SGPRs. */
  USER_SGPR_INIT16_BUG,
  /** A 64-bit shift goes wrong if its amount is in the last VGPR that a wave has. */
  SHIFT64_HIGH_REG_BUG,
  /** Vector stores have a counter of their own. */
  VSCNT,
  /** Each counter has its own {@code s_wait_} instruction, and scalar loads their own counter. */
  EXTENDED_WAIT_COUNTS,
  /** A barrier is a signal and a wait. */
  SPLIT_BARRIERS,
  /** A buffer descriptor has the field OOB_SELECT, and one field for its format. */
  BUFFER_OOB_SELECT,
  /** The MODE register has the bits IEEE and DX10_CLAMP. */
  IEEE_MODE,
  /** 16-bit VOP1 and VOP2 results clear the high half of their register. */
  ZEROES_HIGH_16_BITS,
  /** Its 8-bit floats are the formats that have no -0 and no infinity. */
  FP8_FNUZ,
  /** Page faults can replay memory instructions. */
  XNACK_SUPPORT,
  /** LDS serves a 16-byte read in groups of lanes that are not neighbours. */
  LDS_INTERLEAVED_READS,
  /** The hardware itself waits for the results of ALU instructions. */
  NO_DATA_DEP_HAZARD,
  /** The hazards of these names in LLVM's GCNHazardRecognizer. */
  VCMPX_PERMLANE_HAZARD,
  VMEM_TO_SCALAR_WRITE_HAZARD,
  SMEM_TO_VECTOR_WRITE_HAZARD,
  VCMPX_EXEC_WAR_HAZARD,
  LDS_BRANCH_VMEM_WAR_HAZARD,
  VALU_TRANS_USE_HAZARD,
  VALU_READ_SGPR_HAZARD,
  /** A branch by 0x3f words goes wrong. */
  OFFSET_3F_BUG
}
