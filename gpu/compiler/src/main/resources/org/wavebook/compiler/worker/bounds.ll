; The test that BoundsInstrumenter puts before an access. The fields of %site are those of BoundsSite.
define void @wavebook.test.bounds(ptr addrspace(1) %site, i64 %offset, i64 %bytes, i64 %size) alwaysinline nounwind {
  %end = add i64 %offset, %bytes
  %before = icmp slt i64 %offset, 0
  %after = icmp sgt i64 %end, %size
  %outside = or i1 %before, %after
  %known = icmp sge i64 %size, 0
  %moves = icmp ne i64 %bytes, 0
  %counts = and i1 %known, %moves
  %bad = and i1 %outside, %counts
  br i1 %bad, label %violation, label %done
violation:
  call void @wavebook.note.bounds(ptr addrspace(1) %site, i64 %offset, i64 %size)
  br label %done
done:
  ret void
}

define internal void @wavebook.note.bounds(ptr addrspace(1) %site, i64 %offset, i64 %size) alwaysinline nounwind {
  %flag = getelementptr i8, ptr addrspace(1) %site, i64 16
  %old = atomicrmw volatile xchg ptr addrspace(1) %flag, i32 1 syncscope("agent") monotonic
  %first = icmp eq i32 %old, 0
  br i1 %first, label %note, label %done
note:
  store volatile i64 %size, ptr addrspace(1) %site
  %place = getelementptr i8, ptr addrspace(1) %site, i64 8
  store volatile i64 %offset, ptr addrspace(1) %place
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr i8, ptr addrspace(1) %site, i64 20
  store volatile i32 %v0, ptr addrspace(1) %p0
  %v1 = call i32 @llvm.amdgcn.workitem.id.y()
  %p1 = getelementptr i8, ptr addrspace(1) %site, i64 24
  store volatile i32 %v1, ptr addrspace(1) %p1
  %v2 = call i32 @llvm.amdgcn.workitem.id.z()
  %p2 = getelementptr i8, ptr addrspace(1) %site, i64 28
  store volatile i32 %v2, ptr addrspace(1) %p2
  %v3 = call i32 @llvm.amdgcn.workgroup.id.x()
  %p3 = getelementptr i8, ptr addrspace(1) %site, i64 32
  store volatile i32 %v3, ptr addrspace(1) %p3
  %v4 = call i32 @llvm.amdgcn.workgroup.id.y()
  %p4 = getelementptr i8, ptr addrspace(1) %site, i64 36
  store volatile i32 %v4, ptr addrspace(1) %p4
  %v5 = call i32 @llvm.amdgcn.workgroup.id.z()
  %p5 = getelementptr i8, ptr addrspace(1) %site, i64 40
  store volatile i32 %v5, ptr addrspace(1) %p5
  br label %done
done:
  ret void
}

; Starts each kernel, with the largest block that the build will run with.
define void @wavebook.assume.block(i32 %width, i32 %height, i32 %depth) alwaysinline nounwind {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %in.x = icmp ult i32 %x, %width
  call void @llvm.assume(i1 %in.x)
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %in.y = icmp ult i32 %y, %height
  call void @llvm.assume(i1 %in.y)
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %in.z = icmp ult i32 %z, %depth
  call void @llvm.assume(i1 %in.z)
  ret void
}
