// Generated: edit src/ffi/ and run `make headers`.

&[
    export("hpt", "hpt_softmax_backward", |call| unsafe {
        ffi::hpt::hpt_softmax_backward(
            call.tensor("y", Reads, None), call.tensor("dy", Reads, None),
            call.tensor("dx", Writes, None), call.choose("axis", &[1, 0]) as _);
    }),
    export("hpt", "hpt_log_softmax_backward", |call| unsafe {
        ffi::hpt::hpt_log_softmax_backward(
            call.tensor("y", Reads, None), call.tensor("dy", Reads, None),
            call.tensor("dx", Writes, None), call.choose("axis", &[1, 0]) as _);
    }),
    export("mlnet", "AddScalarU", |call| unsafe {
        call.add_extent("c");
        ffi::mlnet::AddScalarU(
            call.real("a") as _, call.array("dst", Updates, F32, &["c"]), call.size("c") as _);
    }),
    export("mlnet", "Scale", |call| unsafe {
        call.add_extent("c");
        ffi::mlnet::Scale(
            call.real("a") as _, call.array("dst", Updates, F32, &["c"]), call.size("c") as _);
    }),
    export("mlnet", "ScaleSrcU", |call| unsafe {
        call.add_extent("c");
        ffi::mlnet::ScaleSrcU(
            call.real("a") as _, call.array("src", Reads, F32, &["c"]),
            call.array("dst", Writes, F32, &["c"]), call.size("c") as _);
    }),
    export("mlnet", "ScaleAddU", |call| unsafe {
        call.add_extent("c");
        ffi::mlnet::ScaleAddU(
            call.real("a") as _, call.real("b") as _, call.array("dst", Updates, F32, &["c"]),
            call.size("c") as _);
    }),
    export("mlnet", "AddScaleU", |call| unsafe {
        call.add_extent("c");
        ffi::mlnet::AddScaleU(
            call.real("a") as _, call.array("src", Reads, F32, &["c"]),
            call.array("dst", Updates, F32, &["c"]), call.size("c") as _);
    }),
    export("mlnet", "AddScaleCopyU", |call| unsafe {
        call.add_extent("c");
        ffi::mlnet::AddScaleCopyU(
            call.real("a") as _, call.array("src", Reads, F32, &["c"]),
            call.array("base", Reads, F32, &["c"]), call.array("dst", Writes, F32, &["c"]),
            call.size("c") as _);
    }),
    export("mlnet", "AddU", |call| unsafe {
        call.add_extent("c");
        ffi::mlnet::AddU(
            call.array("src", Reads, F32, &["c"]), call.array("dst", Updates, F32, &["c"]),
            call.size("c") as _);
    }),
    export("mlnet", "MulElementWiseU", |call| unsafe {
        call.add_extent("c");
        ffi::mlnet::MulElementWiseU(
            call.array("x", Reads, F32, &["c"]), call.array("y", Reads, F32, &["c"]),
            call.array("dst", Writes, F32, &["c"]), call.size("c") as _);
    }),
    export("mlnet", "SdcaL1UpdateU", |call| unsafe {
        call.add_extent("c");
        ffi::mlnet::SdcaL1UpdateU(
            call.real("primalUpdate") as _, call.array("src", Reads, F32, &["c"]),
            call.real("threshold") as _, call.array("v", Updates, F32, &["c"]),
            call.array("w", Writes, F32, &["c"]), call.size("c") as _);
    }),
    export("mlnet", "MatMul", |call| unsafe {
        call.add_extent("crow");
        call.add_extent("ccol");
        ffi::mlnet::MatMul(
            call.array("mat", Reads, F32, &["crow", "ccol"]),
            call.array("src", Reads, F32, &["ccol"]), call.array("dst", Writes, F32, &["crow"]),
            call.size("crow") as _, call.size("ccol") as _);
    }),
    export("mlnet", "MatMulTran", |call| unsafe {
        call.add_extent("crow");
        call.add_extent("ccol");
        ffi::mlnet::MatMulTran(
            call.array("mat", Reads, F32, &["ccol", "crow"]),
            call.array("src", Reads, F32, &["ccol"]), call.array("dst", Writes, F32, &["crow"]),
            call.size("crow") as _, call.size("ccol") as _);
    }),
    export("mlnet", "Sum", |call| unsafe {
        call.add_extent("c");
        let result = ffi::mlnet::Sum(call.array("src", Reads, F32, &["c"]), call.size("c") as _);
        call.returned_real(result as _);
    }),
    export("mlnet", "SumSqU", |call| unsafe {
        call.add_extent("c");
        let result = ffi::mlnet::SumSqU(call.array("src", Reads, F32, &["c"]), call.size("c") as _);
        call.returned_real(result as _);
    }),
    export("mlnet", "SumSqDiffU", |call| unsafe {
        call.add_extent("c");
        let result = ffi::mlnet::SumSqDiffU(
            call.real("mean") as _, call.array("src", Reads, F32, &["c"]), call.size("c") as _);
        call.returned_real(result as _);
    }),
    export("mlnet", "SumAbsU", |call| unsafe {
        call.add_extent("c");
        let result = ffi::mlnet::SumAbsU(
            call.array("src", Reads, F32, &["c"]), call.size("c") as _);
        call.returned_real(result as _);
    }),
    export("mlnet", "SumAbsDiffU", |call| unsafe {
        call.add_extent("c");
        let result = ffi::mlnet::SumAbsDiffU(
            call.real("mean") as _, call.array("src", Reads, F32, &["c"]), call.size("c") as _);
        call.returned_real(result as _);
    }),
    export("mlnet", "MaxAbsU", |call| unsafe {
        call.add_extent("c");
        let result = ffi::mlnet::MaxAbsU(
            call.array("src", Reads, F32, &["c"]), call.size("c") as _);
        call.returned_real(result as _);
    }),
    export("mlnet", "MaxAbsDiffU", |call| unsafe {
        call.add_extent("c");
        let result = ffi::mlnet::MaxAbsDiffU(
            call.real("mean") as _, call.array("src", Reads, F32, &["c"]), call.size("c") as _);
        call.returned_real(result as _);
    }),
    export("mlnet", "DotU", |call| unsafe {
        call.add_extent("c");
        let result = ffi::mlnet::DotU(
            call.array("x", Reads, F32, &["c"]), call.array("y", Reads, F32, &["c"]),
            call.size("c") as _);
        call.returned_real(result as _);
    }),
    export("mlnet", "Dist2", |call| unsafe {
        call.add_extent("c");
        let result = ffi::mlnet::Dist2(
            call.array("x", Reads, F32, &["c"]), call.array("y", Reads, F32, &["c"]),
            call.size("c") as _);
        call.returned_real(result as _);
    }),
    export("niutensor", "nts_DivBackward", |call| unsafe {
        ffi::niutensor::nts_DivBackward(
            call.tensor("a", Reads, None), call.tensor("b", Reads, None),
            call.tensor("dc", Reads, None), call.tensor("da", Updates, None),
            call.tensor("db", Updates, None));
    }),
    export("niutensor", "nts_Sum", |call| unsafe {
        ffi::niutensor::nts_Sum(
            call.tensor("a", Reads, None), call.tensor("b", Reads, None),
            call.tensor("c", Writes, None), call.real("beta") as _);
    }),
    export("niutensor", "nts_SumMe", |call| unsafe {
        ffi::niutensor::nts_SumMe(
            call.tensor("a", Updates, None), call.tensor("b", Reads, None), call.real("beta") as _);
    }),
    export("niutensor", "nts_Sub", |call| unsafe {
        ffi::niutensor::nts_Sub(
            call.tensor("a", Reads, None), call.tensor("b", Reads, None),
            call.tensor("c", Writes, None), call.real("beta") as _);
    }),
    export("niutensor", "nts_SubMe", |call| unsafe {
        ffi::niutensor::nts_SubMe(
            call.tensor("a", Updates, None), call.tensor("b", Reads, None), call.real("beta") as _);
    }),
    export("simd", "SimdFloat32ToBFloat16", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdFloat32ToBFloat16(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            call.array("dst", Writes, BF16, &["size"]));
    }),
    export("simd", "SimdBFloat16ToFloat32", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdBFloat16ToFloat32(
            call.array("src", Reads, BF16, &["size"]), call.size("size") as _,
            call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdFloat32ToFloat16", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdFloat32ToFloat16(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            call.array("dst", Writes, F16, &["size"]));
    }),
    export("simd", "SimdFloat16ToFloat32", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdFloat16ToFloat32(
            call.array("src", Reads, F16, &["size"]), call.size("size") as _,
            call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdCosineDistance32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdCosineDistance32f(
            call.array("a", Reads, F32, &["size"]), call.array("b", Reads, F32, &["size"]),
            call.size("size") as _, call.array("distance", Writes, F32, &[]));
    }),
    export("simd", "SimdSynetRelu32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetRelu32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("slope") as _), call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetElu32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetElu32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("alpha") as _), call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetGelu32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetGelu32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetMish32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetMish32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("threshold") as _), call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetSwish32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetSwish32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("slope") as _), call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetSigmoid32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetSigmoid32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("slope") as _), call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetTanh32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetTanh32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("slope") as _), call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetHswish32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetHswish32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("shift") as _), &(call.real("scale") as _),
            call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetHardSigmoid32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetHardSigmoid32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("scale") as _), &(call.real("shift") as _),
            call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetRestrictRange32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetRestrictRange32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("lower") as _), &(call.real("upper") as _),
            call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetSoftplus32f", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetSoftplus32f(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("beta") as _), &(call.real("threshold") as _),
            call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdGemm32fNN", |call| unsafe {
        call.add_extent("M");
        call.add_extent("N");
        call.add_extent("K");
        call.add_stride("lda", "K");
        call.add_stride("ldb", "N");
        call.add_stride("ldc", "N");
        ffi::simd::SimdGemm32fNN(
            call.size("M") as _, call.size("N") as _, call.size("K") as _,
            &(call.real("alpha") as _), call.array("A", Reads, F32, &["M", "lda"]),
            call.size("lda") as _, call.array("B", Reads, F32, &["K", "ldb"]),
            call.size("ldb") as _, &(call.real("beta") as _),
            call.array("C", Updates, F32, &["M", "ldc"]), call.size("ldc") as _);
    }),
    export("simd", "SimdGemm32fNT", |call| unsafe {
        call.add_extent("M");
        call.add_extent("N");
        call.add_extent("K");
        call.add_stride("lda", "K");
        call.add_stride("ldb", "K");
        call.add_stride("ldc", "N");
        ffi::simd::SimdGemm32fNT(
            call.size("M") as _, call.size("N") as _, call.size("K") as _,
            &(call.real("alpha") as _), call.array("A", Reads, F32, &["M", "lda"]),
            call.size("lda") as _, call.array("B", Reads, F32, &["N", "ldb"]),
            call.size("ldb") as _, &(call.real("beta") as _),
            call.array("C", Updates, F32, &["M", "ldc"]), call.size("ldc") as _);
    }),
    export("simd", "SimdSynetInnerProductLayerForward", |call| unsafe {
        call.add_extent("count");
        call.add_extent("size");
        ffi::simd::SimdSynetInnerProductLayerForward(
            call.array("src", Reads, F32, &["size"]),
            call.array("weight", Reads, F32, &["count", "size"]),
            call.array("bias", Reads, F32, &["count"]), call.size("count") as _,
            call.size("size") as _, call.array("dst", Writes, F32, &["count"]));
    }),
    export("simd", "SimdSynetPreluLayerForward", |call| unsafe {
        call.add_extent("channels");
        call.add_extent("spatial");
        ffi::simd::SimdSynetPreluLayerForward(
            call.array("src", Reads, F32, &["channels", "spatial"]),
            call.array("slope", Reads, F32, &["channels"]), call.size("channels") as _,
            call.size("spatial") as _, call.array("dst", Writes, F32, &["channels", "spatial"]),
            ffi::simd::SimdTensorFormatType(call.choose("format", &[0, 1])));
    }),
    export("simd", "SimdSynetAddBias", |call| unsafe {
        call.add_extent("channels");
        call.add_extent("spatial");
        ffi::simd::SimdSynetAddBias(
            call.array("bias", Reads, F32, &["channels"]), call.size("channels") as _,
            call.size("spatial") as _, call.array("dst", Updates, F32, &["channels", "spatial"]),
            ffi::simd::SimdTensorFormatType(call.choose("format", &[0, 1])));
    }),
    export("simd", "SimdSynetNormalizeLayerForwardV2", |call| unsafe {
        call.add_extent("batch");
        call.add_extent("channels");
        call.add_extent("spatial");
        ffi::simd::SimdSynetNormalizeLayerForwardV2(
            call.array("src", Reads, F32, &["batch", "channels", "spatial"]),
            call.size("batch") as _, call.size("channels") as _, call.size("spatial") as _,
            call.array("scale", Reads, F32, &["channels"]),
            call.array("shift", Reads, F32, &["channels"]), &(call.real("eps") as _),
            ffi::simd::SimdTensorFormatType(call.choose("format", &[0, 1])), std::ptr::null_mut(),
            call.array("dst", Writes, F32, &["batch", "channels", "spatial"]));
    }),
    export("simd", "SimdSynetNormalizeLayerForward16bV2", |call| unsafe {
        call.add_extent("batch");
        call.add_extent("channels");
        call.add_extent("spatial");
        ffi::simd::SimdSynetNormalizeLayerForward16bV2(
            call.array("src", Reads, BF16, &["batch", "channels", "spatial"]),
            call.size("batch") as _, call.size("channels") as _, call.size("spatial") as _,
            call.array("scale", Reads, F32, &["channels"]),
            call.array("shift", Reads, F32, &["channels"]), &(call.real("eps") as _),
            ffi::simd::SimdTensorFormatType(call.choose("format", &[0, 1])), std::ptr::null_mut(),
            call.array("dst", Writes, BF16, &["batch", "channels", "spatial"]));
    }),
    export("simd", "SimdSynetQuantizeLinear", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetQuantizeLinear(
            call.array("src", Reads, F32, &["size"]), call.size("size") as _,
            &(call.real("norm") as _), call.choose("zero", &[1, 0]) as _,
            call.array("dst", Writes, U8, &["size"]));
    }),
    export("simd", "SimdSynetDequantizeLinear", |call| unsafe {
        call.add_extent("size");
        ffi::simd::SimdSynetDequantizeLinear(
            call.array("src", Reads, U8, &["size"]), call.size("size") as _,
            call.choose("bias", &[1, 0]) as _, &(call.real("norm") as _),
            call.array("dst", Writes, F32, &["size"]));
    }),
    export("simd", "SimdSynetSoftmaxLayerForward", |call| unsafe {
        call.add_extent("outer");
        call.add_extent("count");
        call.add_extent("inner");
        ffi::simd::SimdSynetSoftmaxLayerForward(
            call.array("src", Reads, F32, &["outer", "count", "inner"]), call.size("outer") as _,
            call.size("count") as _, call.size("inner") as _,
            call.array("dst", Writes, F32, &["outer", "count", "inner"]));
    }),
    export("simd", "SimdSynetSoftmax32f", |call| unsafe {
        call.add_extent("outer");
        call.add_extent("count");
        call.add_extent("inner");
        ffi::simd::SimdSynetSoftmax32f(
            call.array("src", Reads, F32, &["outer", "count", "inner"]), call.size("outer") as _,
            call.size("count") as _, call.size("inner") as _,
            call.array("dst", Writes, F32, &["outer", "count", "inner"]));
    }),
    export("simd", "SimdSynetSoftmax16b", |call| unsafe {
        call.add_extent("outer");
        call.add_extent("count");
        call.add_extent("inner");
        ffi::simd::SimdSynetSoftmax16b(
            call.array("src", Reads, BF16, &["outer", "count", "inner"]), call.size("outer") as _,
            call.size("count") as _, call.size("inner") as _,
            call.array("dst", Writes, BF16, &["outer", "count", "inner"]));
    }),
]
